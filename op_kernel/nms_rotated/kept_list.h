// The boxes of an image that are kept so far. The team's leader stores them in the workspace.
#pragma once

#include "../boxes/block_pairs.h"
#include "../common/compact.h"
#include "packing.h"
#include "team.h"

namespace cannery {

// A dropper is a kept box that has an area. Only droppers need their fields.
class KeptList {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline KeptList(const NmsRotatedTiling& tiling, const NmsScratch& scratch,
                             const BlockPairs& pairs, const Team& team)
      : tiling_(tiling), scratch_(scratch), pairs_(pairs), fields_(pairs.table().fields), team_(team) {}

  __aicore__ inline bool IsFull() const { return kept_ == tiling_.max_kept; }
  __aicore__ inline uint32_t droppers() const { return droppers_; }

  // Adds the ranks of the `count` candidates of kept_mask, as far as there is room.
  __aicore__ inline void AddRanks(uint32_t count, uint32_t candidates) {
    if (team_.leads()) {
      const Tile<int32_t> ranks = scratch_.ranks[kOwnBoxes];
      Compact(ranks, ranks, As<uint32_t>(scratch_.kept_mask), candidates);
      WaitFor<HardEvent::V_MTE3>();  // for the vector unit to pack the ranks
      CopyOut(team_.KeptRanks()[kept_], As<float>(ranks), RoundUp(count, kBlockLanes));
    }
    kept_ = Min(kept_ + count, tiling_.max_kept);
  }

  // Packs the droppers of kept_mask to where the candidates start in the table, and returns their lanes.
  // With `store`, they also go to the workspace, where Load finds them after the next barrier.
  __aicore__ inline uint32_t AddDroppers(const Tile<float>& sizes, uint32_t candidates, bool store) {
    const Tile<uint16_t>& mask = scratch_.area_mask;
    ordered::CompareScalar(As<uint8_t>(mask), sizes[kOwnBoxes], 0.0f, AscendC::CMPMODE::GT, kMaxCandidates);
    ordered::And(mask, mask, scratch_.kept_mask, 2 * kMaskFloats);
    const uint32_t count =
        FillUpBlock(sizes[kOwnBoxes], PackBoxes(pairs_, {kOwnBoxes, candidates}, As<uint32_t>(mask)));
    if (count == 0) return 0;
    if (store && team_.leads()) {
      WaitFor<HardEvent::V_MTE3>();  // for the vector unit to pack the fields
      CopyRowsOut(team_.KeptFields()[droppers_], fields_.all[kOwnBoxes], FieldRows(count));
    }
    droppers_ += count;
    return count;
  }

  // Brings `count` droppers, from number `first` on, to where the candidates start in the table.
  __aicore__ inline void Load(uint32_t first, uint32_t count) const {
    AscendC::PipeBarrier<PIPE_ALL>();  // for the vector unit and any store to leave those lanes
    CopyRowsIn(fields_.all[kOwnBoxes], team_.KeptFields()[first], FieldRows(count));
    WaitFor<HardEvent::MTE2_V>();  // for the droppers to arrive
  }

  // Stores an image's results, and empties the list. The unused rest of `keep` gets -1.
  __aicore__ inline void Finish(const AscendC::GlobalTensor<int64_t>& keep,
                                const AscendC::GlobalTensor<int64_t>& count) {
    if (team_.leads()) Store(keep, count);
    kept_ = droppers_ = 0;
  }

 private:
  __aicore__ inline Rows FieldRows(uint32_t count) const {
    return {fields_.count, count, tiling_.kept_capacity, fields_.lanes};
  }

  __aicore__ inline void Store(const AscendC::GlobalTensor<int64_t>& keep,
                               const AscendC::GlobalTensor<int64_t>& count) const {
    const IndexScratch scratch(pairs_.spare());
    ordered::Duplicate(As<int32_t>(scratch.unused), -1, 2 * kIndicesAtOnce);
    AscendC::PipeBarrier<PIPE_ALL>();  // for earlier work to leave the arena, and the ranks to reach the list
    scratch.count.SetValue(0, kept_);
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the count
    CopyPieceOut(count, scratch.count, 1);
    for (uint32_t first = kept_; first < tiling_.max_kept; first += kIndicesAtOnce) {
      CopyPieceOut(keep[first], scratch.unused, Min(kIndicesAtOnce, tiling_.max_kept - first));
    }
    for (uint32_t first = 0; first < kept_; first += kIndicesAtOnce) {
      const uint32_t ranks = Min(kIndicesAtOnce, kept_ - first);
      CopyIn(As<float>(scratch.ranks), team_.KeptRanks()[first], RoundUp(ranks, kBlockLanes));
      WaitFor<HardEvent::MTE2_V>();  // for the ranks to arrive
      scratch.wide.Widen(scratch.ranks, pairs_.ramp(), ranks);
      WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the indices
      CopyPieceOut(keep[first], scratch.wide.indices, ranks);
      AscendC::PipeBarrier<PIPE_ALL>();  // for them to leave the arena
    }
    AscendC::PipeBarrier<PIPE_ALL>();  // for all stores to leave the arena
  }

  const NmsRotatedTiling& tiling_;
  const NmsScratch& scratch_;
  const BlockPairs& pairs_;
  const TileArray& fields_;
  const Team& team_;
  uint32_t kept_ = 0;
  uint32_t droppers_ = 0;
};

}  // namespace cannery
