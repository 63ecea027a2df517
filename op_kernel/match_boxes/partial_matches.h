// The best matches of one side's boxes. Each region of the other side has its own matches in the workspace.
#pragma once

#include "../boxes/block_walk.h"
#include "../common/copy.h"
#include "matches.h"

namespace cannery {

// The workspace is read and written in multiples of kShortestStore boxes. The host cuts the axes so.
class PartialMatches {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline PartialMatches(GM_ADDR best, GM_ADDR index, GM_ADDR workspace,
                                   const PartialMatchesLayout& layout, uint64_t batches, const AxisCut& own,
                                   const AxisCut& other)
      : best_(GlobalAt<float>(best)),
        index_(GlobalAt<int64_t>(index)),
        values_(GlobalAt<float>(workspace)[layout.first]),
        indices_(GlobalAt<int32_t>(workspace)[layout.first + layout.entries]),
        batches_(batches),
        boxes_(own.length),
        pitch_(RoundUp(own.length, kShortestStore)),
        regions_(other.regions),
        step_(layout.step) {}

  // Whether the results come from Finish. Otherwise the last block of each box stores them.
  __aicore__ inline bool is_merged() const { return step_ != 0; }

  // Starts to fill `matches` with what this region has found so far for the block's boxes.
  __aicore__ inline void Resume(const Matches& matches, uint64_t batch, const AxisPlace& own,
                                const AxisPlace& other) const {
    if (other.first == other.region_first)
      return FillMatches(matches, own.count, static_cast<int32_t>(other.first));
    const uint64_t first = At(batch, other.region, own.first);
    CopyIn(matches.values, values_[first], RoundUp(own.count, kShortestStore));
    CopyIn(matches.indices, indices_[first], RoundUp(own.count, kShortestStore));
  }

  // Starts to store the matches of the block's boxes.
  __aicore__ inline void Save(const Matches& matches, const WideIndices& wide, const Tile<int32_t>& ramp,
                              uint64_t batch, const AxisPlace& own, const AxisPlace& other) const {
    if (!is_merged() && other.first + other.count >= other.region_end) {
      WaitFor<HardEvent::MTE3_V>();  // for the other side's results to leave `wide`
      return StoreResults(matches, wide, ramp, batch * boxes_ + own.first, own.count);
    }
    const uint64_t first = At(batch, other.region, own.first);
    CopyOut(values_[first], matches.values, RoundUp(own.count, kShortestStore));
    CopyOut(indices_[first], matches.indices, RoundUp(own.count, kShortestStore));
  }

  // Merges the regions and stores the results. Chunks of boxes go to the cores in turn, and this core starts
  // with number `chunk`. The result is where it starts on the next side.
  __aicore__ inline uint64_t Finish(const Arena& spare, const Tile<int32_t>& ramp, uint64_t chunk) const {
    if (!is_merged()) return chunk;
    const uint64_t per_batch = CeilDiv(boxes_, step_), chunks = batches_ * per_batch;
    // Chunks that are too short to store side by side all go to one core.
    const uint32_t cores = boxes_ < kShortestStore ? 1 : AscendC::GetBlockNum();
    if (chunk >= cores) return chunk;
    const uint64_t start = chunk;
    const RegionMergeScratch scratch(spare, regions_, step_);
    for (; chunk < chunks; chunk += cores) {
      const uint64_t batch = chunk / per_batch, cut = (chunk - batch * per_batch) * step_;
      const uint64_t box = PlaceCut(cut, boxes_, kShortestStore);
      const auto count = static_cast<uint32_t>(PlaceCut(cut + step_, boxes_, kShortestStore) - box);
      MergeRegions(scratch, At(batch, 0, box), count);
      StoreResults(scratch.merged, scratch.wide, ramp, batch * boxes_ + box, count);
      WaitFor<HardEvent::MTE3_V>();  // for the results to leave the arena
    }
    return cores == 1 ? start : chunk - chunks;
  }

 private:
  __aicore__ inline void StoreResults(const Matches& matches, const WideIndices& wide,
                                      const Tile<int32_t>& ramp, uint64_t first, uint32_t count) const {
    wide.Widen(matches.indices, ramp, count);
    // This turns infinity back into NaN.
    AscendC::Axpy(matches.values, matches.values, 0.0f, static_cast<int32_t>(count));
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to finish the results
    CopyPieceOut(best_[first], matches.values, count);
    CopyPieceOut(index_[first], wide.indices, count);
  }

  __aicore__ inline uint64_t At(uint64_t batch, uint32_t region, uint64_t box) const {
    return (batch * regions_ + region) * pitch_ + box;
  }

  // Each repeat of boxes becomes a stack, with a row from each region.
  __aicore__ inline void MergeRegions(const RegionMergeScratch& scratch, uint64_t first,
                                      uint32_t count) const {
    const Matches &merged = scratch.merged, &all = scratch.partials;
    if (regions_ == 0) return FillMatches(merged, count, -1);
    Stack stacks[kMaxChunks];
    const uint32_t stack_count = CeilDiv(count, kRepeatLanes);
    WaitFor<HardEvent::V_MTE2>();  // for earlier work to leave the arena
    for (uint32_t i = 0; i < stack_count; ++i) {
      const uint32_t box = i * kRepeatLanes;
      const Rows rows{regions_, Min(RoundUp(count - box, kShortestStore), kRepeatLanes), pitch_,
                      kRepeatLanes};
      stacks[i] = StackOf(i * regions_, regions_, box);
      CopyRowsIn(all.values[box * regions_], values_[first + box], rows);
      CopyRowsIn(all.indices[box * regions_], indices_[first + box], rows);
    }
    FillMatches(merged, count, kIndexLimit - 1);
    WaitFor<HardEvent::MTE2_V>();  // for the regions' matches to arrive
    ImproveByStacks(scratch.ranks, merged, count, {all.values, As<float>(all.indices), kRepeatLanes},
                    {stacks, stack_count});
  }

  const AscendC::GlobalTensor<float> best_;
  const AscendC::GlobalTensor<int64_t> index_;
  const AscendC::GlobalTensor<float> values_;
  const AscendC::GlobalTensor<int32_t> indices_;
  const uint64_t batches_;
  const uint64_t boxes_;
  const uint64_t pitch_;  // From one region's matches to the next's.
  const uint32_t regions_;
  const uint32_t step_;
};

}  // namespace cannery
