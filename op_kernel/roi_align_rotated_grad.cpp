// The gradient of rotated RoIAlign. The cores clear it together, and then add each bin's share.
#include "common/clear.h"
#include "kernel_operator.h"
#include "roi_align_rotated_grad_tiling.h"
#include "rois/bin_walk.h"

namespace cannery {

// Adds each bin's gradient to the corners of its samples. RoIs overlap, so the stores are atomic.
class BinSpreader {
 public:
  __aicore__ inline BinSpreader(const RoiTiling& plan, const RoiScratch& scratch, GM_ADDR grad,
                                GM_ADDR features_grad)
      : ring_(plan, features_grad, scratch.corners),
        grad_(GlobalAt<float>(grad)),
        bins_(scratch.bins),
        pitch_(plan.pitch()),
        channels_(plan.channels) {}

  __aicore__ inline void Begin(ChannelSlice slice, uint64_t first_bin, uint64_t end_bin) {
    ring_.Choose(slice);
    slice_ = slice;
    next_bin_ = first_bin;
    end_bin_ = end_bin;
    LoadBins();
    AscendC::SetAtomicAdd<float>();
  }

  __aicore__ inline void operator()(const RoiSample<float>& sample) {
    if (slot_ == 0) WaitFor<AscendC::HardEvent::MTE3_V>();  // for the ring to be stored
    for (uint32_t corner = 0; corner < kCorners; ++corner) {
      AscendC::Muls(ring_.Corner(slot_, corner), bins_[place_ * pitch_], sample.weights[corner],
                    slice_.count);
    }
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for this sample's corners
    ring_.Store(slot_, sample.pixel);
    slot_ = (slot_ + 1) % RoiScratch::kSamples;
  }

  __aicore__ inline void EndBin(bool /*valid*/) {
    if (++place_ == RoiScratch::kBins && next_bin_ < end_bin_) LoadBins();
  }

  __aicore__ inline void End() { AscendC::SetAtomicNone(); }

 private:
  __aicore__ inline void LoadBins() {
    const uint32_t count = ChunkLength(RoiScratch::kBins, end_bin_ - next_bin_);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the bins before to be spread
    CopyRowsIn(bins_, grad_[next_bin_ * channels_ + slice_.first],
               Rows{count, slice_.count, channels_, pitch_});
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for these bins
    next_bin_ += count;
    place_ = 0;
  }

  CornerRing ring_;
  const AscendC::GlobalTensor<float> grad_;
  const Tile<float> bins_;
  const uint32_t pitch_, channels_;
  ChannelSlice slice_ = {};
  uint64_t next_bin_ = 0, end_bin_ = 0;  // The bins that are still to be loaded.
  uint32_t place_ = 0;                   // Where the current bin lies in `bins_`.
  uint32_t slot_ = 0;
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_roi_align_rotated_grad(GM_ADDR grad, GM_ADDR rois,
                                                                     GM_ADDR /*pixels*/,
                                                                     GM_ADDR features_grad,
                                                                     GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::RoiAlignRotatedGradTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::Arena arena(pipe, plan.rois.scratch_floats);
  const cannery::RoiScratch scratch(arena, plan.rois.pitch());
  cannery::ClearShare(cannery::GlobalAt<float>(features_grad), plan.grad_floats, scratch.corners);
  AscendC::PipeBarrier<PIPE_ALL>();  // for this core's zeros to reach GM
  AscendC::SyncAll();                // for the other cores' zeros
  cannery::BinSpreader spreader(plan.rois, scratch, grad, features_grad);
  cannery::WalkBins(plan.rois, rois, scratch.rois, spreader);
}
