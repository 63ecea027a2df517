// Joins the slabs into the outputs. Each core writes an equal part of them, in whole blocks.
#pragma once

#include "../common/integers.h"
#include "slabs.h"

namespace cannery {

struct PairOutputs {
  AscendC::GlobalTensor<int64_t> indices[2];  // By PairPart.
  AscendC::GlobalTensor<float> values;
  AscendC::GlobalTensor<int64_t> count;
};

class OutputWriter {
  using HardEvent = AscendC::HardEvent;

 public:
  // `ramp` is 0, 1, 2... up to kOutputPairs.
  __aicore__ inline OutputWriter(const OverlappingPairsTiling& tiling, const Slabs& slabs,
                                 const Tile<int32_t>& ramp)
      : tiling_(tiling),
        slabs_(slabs),
        ramp_(ramp),
        scratch_(slabs.beside_counts(), tiling.cores),
        pairs_(slabs.total() <= tiling.entries ? slabs.total() : 0) {
    ordered::Cast(scratch_.lane, ramp, kIntegerToFloat, kOutputPairs);
    for (uint32_t part = 0; part < kPairParts; ++part) {
      AscendC::Duplicate(scratch_.pieces[part], part == kValue ? 0.0f : -1.0f, kBlockLanes);
    }
  }

  __aicore__ inline void Run(const PairOutputs& out) {
    const uint64_t entries = tiling_.entries;
    const uint64_t share = RoundUp(CeilDiv(entries, tiling_.cores), kBankLanes);
    const uint64_t begin = AscendC::GetBlockIdx() * share, end = Min(begin + share, entries);
    for (uint64_t first = begin; first < end; first += kOutputPairs) {
      const uint32_t count = ChunkLength(kOutputPairs, end - first);
      Join(first, count);
      Store(out, first, count);
    }
    if (AscendC::GetBlockIdx() != 0) return;
    const Tile<int64_t>& total = scratch_.wide[0].indices;
    WaitFor<HardEvent::MTE3_S>();  // for the indices to leave that tile
    WaitFor<HardEvent::V_S>();     // for earlier work to leave the arena
    total.SetValue(0, static_cast<int64_t>(slabs_.total()));
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the total
    CopyOut(out.count, total, 1);
  }

 private:
  // Fills `joined` with `count` entries, from number `first` on. A load must start on a block of UB, so the
  // pieces of the slabs arrive with gaps between them, which a gather closes.
  __aicore__ inline void Join(uint64_t first, uint32_t count) {
    const uint32_t lanes = RoundUp(count, kRepeatLanes);
    const uint32_t pairs = first < pairs_ ? ChunkLength(count, pairs_ - first) : 0;
    WaitFor<HardEvent::V_MTE2>();  // for earlier work to leave the pieces
    ordered::Duplicate(scratch_.source, 0.0f, lanes);
    for (uint32_t done = 0, loaded = kBlockLanes; done < pairs;) {
      const uint64_t in_slab = slabs_.CountOf(core_), skipped = first + done - before_core_;
      if (skipped >= in_slab) {
        before_core_ += in_slab;
        slab_first_ += slabs_.SlabLength(in_slab);
        ++core_;
        continue;
      }
      const uint32_t length = ChunkLength(pairs - done, in_slab - skipped),
                     whole = RoundUp(length, kBlockLanes);
      for (uint32_t part = 0; part < kPairParts; ++part) {
        CopyIn(scratch_.pieces[part][loaded], slabs_.List(part)[slab_first_ + skipped], whole);
      }
      ordered::Adds(scratch_.shifted, scratch_.lane, ToFloat(loaded - done), lanes);
      AscendC::CompareScalar(scratch_.mask, scratch_.lane, ToFloat(done), AscendC::CMPMODE::GE, lanes);
      ordered::Select(scratch_.source, scratch_.mask, scratch_.shifted, scratch_.source,
                      AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, lanes);
      done += length;
      loaded += whole;
    }
    ordered::CompareScalar(scratch_.mask, scratch_.lane, ToFloat(pairs), AscendC::CMPMODE::LT, lanes);
    ordered::Select(scratch_.source, scratch_.mask, scratch_.source, 0.0f,
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, lanes);
    ordered::Muls(scratch_.source, scratch_.source, ToFloat(sizeof(float)), lanes);
    ToInteger(scratch_.offsets, scratch_.source, lanes);
    WaitFor<HardEvent::MTE2_V>();  // for the pieces to arrive
    WaitFor<HardEvent::MTE3_V>();  // for the previous entries to leave UB
    WaitForVector();               // for the offsets
    for (uint32_t part = 0; part < kPairParts; ++part) {
      AscendC::Gather(scratch_.joined[part], scratch_.pieces[part], As<uint32_t>(scratch_.offsets), 0, lanes);
    }
  }

  __aicore__ inline void Store(const PairOutputs& out, uint64_t first, uint32_t count) const {
    const uint32_t lanes = RoundUp(count, kRepeatLanes);
    for (uint32_t part = kRow; part <= kColumn; ++part) {
      ToInteger(scratch_.indices, scratch_.joined[part], lanes);
      scratch_.wide[part].Widen(scratch_.indices, ramp_, lanes);
      WaitFor<HardEvent::V_MTE3>();  // for the indices
      CopyOut(out.indices[part][first], scratch_.wide[part].indices, count);
    }
    CopyOut(out.values[first], scratch_.joined[kValue], count);
  }

  const OverlappingPairsTiling& tiling_;
  const Slabs& slabs_;
  const Tile<int32_t> ramp_;
  const OutputScratch scratch_;
  const uint64_t pairs_;      // None if they do not all fit.
  uint32_t core_ = 0;         // The core whose slab is being read.
  uint64_t before_core_ = 0;  // The pairs of the cores before it.
  uint64_t slab_first_ = 0;   // Where its slab starts.
};

}  // namespace cannery
