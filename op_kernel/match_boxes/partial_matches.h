// The best matches of one side's boxes. Each region of the other side has its own matches in the workspace.
#pragma once

#include "../boxes/block_walk.h"
#include "../common/copy.h"
#include "matches.h"

namespace cannery {

class PartialMatches {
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
        regions_(other.regions),
        step_(layout.step) {}

  // Starts to fill `matches` with what this region has found so far for the block's boxes.
  __aicore__ inline void Resume(const Matches& matches, uint64_t batch, const AxisPlace& own,
                                const AxisPlace& other) const {
    if (other.first == other.region_first)
      return FillMatches(matches, own.count, static_cast<int32_t>(other.first));
    const uint64_t first = At(batch, other.region, own.first);
    CopyIn(matches.values, values_[first], own.count);
    CopyIn(matches.indices, indices_[first], own.count);
  }

  // Starts to store the matches of the block's boxes. If there is only one region, its last block has the
  // final matches, and stores them as the results.
  __aicore__ inline void Save(const Matches& matches, const Tile<int64_t>& wide_indices, uint64_t batch,
                              const AxisPlace& own, const AxisPlace& other) const {
    if (regions_ == 1 && other.first + other.count >= other.region_end) {
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the other side's results to leave wide_indices
      return Publish(matches, wide_indices, batch * boxes_ + own.first, own.count);
    }
    const uint64_t first = At(batch, other.region, own.first);
    CopyOut(values_[first], matches.values, own.count);
    CopyOut(indices_[first], matches.indices, own.count);
  }

  // Merges the regions and stores the results, unless Save has done so. Chunks of boxes go to the cores in
  // turn, and this core starts with number `chunk`. The result is where it starts on the next side.
  __aicore__ inline uint64_t Finish(const Arena& spare, uint64_t chunk) const {
    const uint64_t per_batch = regions_ == 1 ? 0 : CeilDiv(boxes_, step_);
    const RegionMergeScratch scratch(spare, regions_, step_);
    for (; chunk < batches_ * per_batch; chunk += AscendC::GetBlockNum()) {
      const uint64_t batch = chunk / per_batch, box = chunk % per_batch * step_;
      const uint32_t count = ChunkLength(step_, boxes_ - box);
      MergeRegions(scratch, At(batch, 0, box), count);
      Publish(scratch.merged, scratch.wide_indices, batch * boxes_ + box, count);
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the results to leave the arena
    }
    return chunk - batches_ * per_batch;
  }

 private:
  __aicore__ inline void Publish(const Matches& matches, const Tile<int64_t>& wide_indices, uint64_t first,
                                 uint32_t count) const {
    // This turns infinity back into NaN.
    AscendC::Axpy(matches.values, matches.values, 0.0f, static_cast<int32_t>(count));
    AscendC::Cast(wide_indices, matches.indices, AscendC::RoundMode::CAST_NONE, count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to finish the results
    CopyOut(best_[first], matches.values, count);
    CopyOut(index_[first], wide_indices, count);
  }

  __aicore__ inline uint64_t At(uint64_t batch, uint32_t region, uint64_t box) const {
    return (batch * regions_ + region) * boxes_ + box;
  }

  // Each repeat of boxes becomes a stack, with a row from each region.
  __aicore__ inline void MergeRegions(const RegionMergeScratch& scratch, uint64_t first,
                                      uint32_t count) const {
    const Matches &merged = scratch.merged, &all = scratch.partials;
    if (regions_ == 0) return FillMatches(merged, count, -1);
    Stack stacks[kMaxChunks];
    const uint32_t stack_count = CeilDiv(count, kRepeatLanes);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for earlier work to leave the arena
    for (uint32_t i = 0; i < stack_count; ++i) {
      const uint32_t box = i * kRepeatLanes;
      const Rows rows{regions_, Min(count - box, kRepeatLanes), boxes_, kRepeatLanes};
      stacks[i] = StackOf(i * regions_, regions_, box);
      CopyRowsIn(all.values[box * regions_], values_[first + box], rows);
      CopyRowsIn(all.indices[box * regions_], indices_[first + box], rows);
    }
    FillMatches(merged, count, kIndexLimit - 1);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the regions' matches to arrive
    ImproveByStacks(scratch.ranks, merged, count, {all.values, As<float>(all.indices), kRepeatLanes},
                    {stacks, stack_count});
  }

  const AscendC::GlobalTensor<float> best_;
  const AscendC::GlobalTensor<int64_t> index_;
  const AscendC::GlobalTensor<float> values_;
  const AscendC::GlobalTensor<int32_t> indices_;
  const uint64_t batches_;
  const uint64_t boxes_;
  const uint32_t regions_;
  const uint32_t step_;
};

}  // namespace cannery
