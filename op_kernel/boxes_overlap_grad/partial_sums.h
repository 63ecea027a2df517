// The summed derivatives of one side's boxes. Each region of the other side has its own sums in the
// workspace.
#pragma once

#include "../boxes/block_walk.h"
#include "../boxes/shape_pairs.h"
#include "../boxes_overlap_grad_tiling.h"
#include "gradient_writer.h"

namespace cannery {

// One side's sums within a block.
struct BlockSums {
  __aicore__ inline Tile<float> Of(uint32_t grad, uint32_t lane = 0) const {
    return first[grad * grad_pitch + lane];
  }

  Tile<float> first;
  uint32_t grad_pitch;
  uint32_t batch_pitch;
};

class PartialSums {
 public:
  __aicore__ inline PartialSums(GM_ADDR workspace, const PartialSumsLayout& layout, uint32_t grads,
                                uint64_t batches, const AxisCut& own, const AxisCut& other)
      : sums_(GlobalAt<float>(workspace)[layout.first]),
        per_batch_(own.length),
        boxes_(batches * own.length),
        grads_(grads),
        regions_(other.regions),
        step_(layout.step) {}

  // Starts to load what this region has summed so far for the block's boxes. `sums` must be 0 before.
  __aicore__ inline void Resume(const BlockSums& sums, uint64_t batch, const AxisPlace& own,
                                const AxisPlace& other) const {
    if (other.first == other.region_first) return;
    CopyRowsIn(sums.first, At(0, other.region, batch * per_batch_ + own.first), EachGrad(sums, own.count));
  }

  // Starts to store the sums of the block's boxes.
  __aicore__ inline void Save(const BlockSums& sums, uint64_t batch, uint32_t batches, const AxisPlace& own,
                              const AxisPlace& other) const {
    const uint64_t box = batch * per_batch_ + own.first;
    if (batches == 1 || sums.batch_pitch == own.count) {
      return CopyRowsOut(At(0, other.region, box), sums.first, EachGrad(sums, batches * own.count));
    }
    for (uint32_t grad = 0; grad < grads_; ++grad) {
      CopyRowsOut(At(grad, other.region, box), sums.Of(grad),
                  Rows{batches, own.count, own.count, sums.batch_pitch});
    }
  }

  // Adds up the regions and stores the gradients, in chunks that go to the cores in turn. This core starts
  // with chunk number `chunk`. The result is where it starts on the next side, so that the turns continue.
  __aicore__ inline uint64_t Finish(const ShapePairs<BoxShape>& pairs, const GradientSide& side,
                                    uint64_t chunk) const {
    const ShapeLoader<BoxShape>& loader = pairs.a();
    const uint64_t chunks = CeilDiv(boxes_, step_);
    for (; chunk < chunks; chunk += AscendC::GetBlockNum()) {
      const uint64_t first = chunk * step_;
      const uint32_t count = ChunkLength(step_, boxes_ - first);
      const MergeScratch scratch(pairs.spare(), loader.sizes().columns, grads_, regions_, step_);
      MergeRegions(scratch.partials, first, count);
      WaitFor<AscendC::HardEvent::V_MTE2>();  // for the merge to leave the tiles that follow the totals
      loader.Fetch(scratch.raw, 0, side.boxes, first, count);
      const GradientWriter writer(scratch.writer, scratch.split.columns, pairs.ramp(), loader.shape().layout);
      WaitFor<AscendC::HardEvent::MTE2_V>();  // for the boxes to arrive

      Tile<float> totals[kVolumeGrads];
      for (uint32_t grad = 0; grad < grads_; ++grad) totals[grad] = scratch.totals[grad * step_];
      TileLanes v = scratch.temporaries;
      v.set_count(RoundUp(count, kRepeatLanes));
      loader.Split(scratch.split, scratch.raw, pairs.ramp(), v.count());
      writer.Write(v, side, first, count, 0, totals);
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the gradients to leave the arena
    }
    return chunk - chunks;
  }

 private:
  __aicore__ inline AscendC::GlobalTensor<float> At(uint32_t grad, uint32_t region, uint64_t box) const {
    return sums_[(grad * regions_ + region) * boxes_ + box];
  }

  __aicore__ inline Rows EachGrad(const BlockSums& sums, uint32_t count) const {
    return {grads_, count, regions_ * boxes_, sums.grad_pitch};
  }

  // Leaves the totals at the start of `all`, step_ floats from one derivative to the next. The order of the
  // additions is fixed.
  __aicore__ inline void MergeRegions(const Tile<float>& all, uint64_t first, uint32_t count) const {
    const uint32_t pitch = grads_ * step_;
    if (regions_ == 0) return ordered::Duplicate(all, 0.0f, static_cast<int32_t>(pitch));
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for earlier work to leave the arena
    for (uint32_t grad = 0; grad < grads_; ++grad) {
      CopyRowsIn(all[grad * step_], At(grad, 0, first), Rows{regions_, count, boxes_, pitch});
    }
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the partial sums to arrive
    for (uint32_t left = regions_; left > 1; left -= left / 2) {
      ordered::Add(all, all, all[(left - left / 2) * pitch], static_cast<int32_t>(left / 2 * pitch));
    }
  }

  const AscendC::GlobalTensor<float> sums_;
  const uint64_t per_batch_;
  const uint64_t boxes_;
  const uint32_t grads_;
  const uint32_t regions_;
  const uint32_t step_;
};

}  // namespace cannery
