// The summed rates of one side's boxes, as each region of the other side leaves them in the workspace.
#pragma once

#include "../boxes/block_walk.h"
#include "gradient_writer.h"

namespace cannery {

// One side's sums within a block.
struct BlockSums {
  __aicore__ inline Tile<float> Of(uint32_t rate, uint32_t lane = 0) const {
    return first[rate * rate_pitch + lane];
  }

  Tile<float> first;
  uint32_t rate_pitch;
  uint32_t batch_pitch;
};

// One of the two inputs, with its gradient.
struct GradientSide {
  AscendC::GlobalTensor<float> boxes;
  AscendC::GlobalTensor<float> gradients;
  bool is_a;
};

class PartialSums {
 public:
  __aicore__ inline PartialSums(GM_ADDR workspace, const PartialSumsLayout& layout, uint32_t rates,
                                uint64_t batches, const AxisCut& own, const AxisCut& other)
      : sums_(GlobalAt<float>(workspace)[layout.first]),
        per_batch_(own.length),
        boxes_(batches * own.length),
        rates_(rates),
        regions_(other.regions),
        step_(layout.step) {}

  // Starts to fill `sums`, which are 0, with what this region has summed so far for the block's boxes.
  __aicore__ inline void Resume(const BlockSums& sums, uint64_t batch, const AxisPlace& own,
                                const AxisPlace& other) const {
    if (other.first == other.region_first) return;
    CopyRowsIn(sums.first, At(0, other.region, batch * per_batch_ + own.first), EachRate(sums, own.count));
  }

  __aicore__ inline void Save(const BlockSums& sums, uint64_t batch, uint32_t batches, const AxisPlace& own,
                              const AxisPlace& other) const {
    const uint64_t box = batch * per_batch_ + own.first;
    if (batches == 1 || sums.batch_pitch == own.count) {
      return CopyRowsOut(At(0, other.region, box), sums.first, EachRate(sums, batches * own.count));
    }
    for (uint32_t rate = 0; rate < rates_; ++rate) {
      CopyRowsOut(At(rate, other.region, box), sums.Of(rate),
                  Rows{batches, own.count, own.count, sums.batch_pitch});
    }
  }

  // Adds up the regions and stores the gradients. Piece `piece` falls to this core; returns the next one that
  // would.
  __aicore__ inline uint64_t Finish(const Arena& spare, const BoxTable& table, const GradientSide& side,
                                    uint64_t piece) const {
    const uint64_t pieces = CeilDiv(boxes_, step_);
    for (; piece < pieces; piece += AscendC::GetBlockNum()) {
      const uint64_t first = piece * step_;
      const uint32_t count = ChunkLength(step_, boxes_ - first), lanes = RoundUp(step_, kBankLanes);
      Arena arena = spare;
      const Tile<float> merged = arena.Take(rates_ * lanes);
      const Tile<float> raw = arena.Take(table.columns() * lanes);
      MergeRegions(Arena(spare).Take(Max(regions_, 1u) * rates_ * step_), first, count);
      WaitFor<AscendC::HardEvent::V_MTE2>();  // for the merge, which reaches far into the arena
      table.Fetch(raw, 0, side.boxes, first, count);
      const GradientWriter writer(arena, table, lanes);
      WaitFor<AscendC::HardEvent::MTE2_V>();  // for the boxes

      Tile<float> columns[kMaxBoxColumns], sums[kVolumeRates];
      for (uint32_t rate = 0; rate < rates_; ++rate) sums[rate] = merged[rate * step_];
      table.Split(arena, columns, raw, RoundUp(count, kRepeatLanes));
      TileLanes v = arena.TakeLanes(kColumnGradientTiles, lanes);
      v.set_count(RoundUp(count, kRepeatLanes));
      writer.Write(v, side.gradients, first, count, columns, sums, side.is_a);
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the gradients to be stored, before the arena is used
                                              // again
    }
    return piece - pieces;
  }

 private:
  __aicore__ inline AscendC::GlobalTensor<float> At(uint32_t rate, uint32_t region, uint64_t box) const {
    return sums_[(rate * regions_ + region) * boxes_ + box];
  }

  __aicore__ inline Rows EachRate(const BlockSums& sums, uint32_t count) const {
    return {rates_, count, regions_ * boxes_, sums.rate_pitch};
  }

  // Leaves the totals at the start of `all`, with rates step_ apart. The tree of additions is always the
  // same.
  __aicore__ inline void MergeRegions(const Tile<float>& all, uint64_t first, uint32_t count) const {
    const uint32_t pitch = rates_ * step_;
    if (regions_ == 0) return AscendC::Duplicate(all, 0.0f, static_cast<int32_t>(pitch));
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the arena's last user
    for (uint32_t rate = 0; rate < rates_; ++rate) {
      CopyRowsIn(all[rate * step_], At(rate, 0, first), Rows{regions_, count, boxes_, pitch});
    }
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the partial sums
    for (uint32_t left = regions_; left > 1; left -= left / 2) {
      AscendC::Add(all, all, all[(left - left / 2) * pitch], static_cast<int32_t>(left / 2 * pitch));
    }
  }

  const AscendC::GlobalTensor<float> sums_;
  const uint64_t per_batch_;
  const uint64_t boxes_;
  const uint32_t rates_;
  const uint32_t regions_;
  const uint32_t step_;
};

}  // namespace cannery
