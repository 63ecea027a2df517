// Rotated RoIAlign. The scalar unit finds the samples, and the vector unit weighs their channels.
#include "kernel_operator.h"
#include "roi_align_rotated_tiling.h"
#include "rois/bin_walk.h"

namespace cannery {

// Sums each bin's samples. They pass through a ring of slots in UB. While the samples of one half of the ring
// are loaded, those of the other half are summed.
class BinPooler {
 public:
  __aicore__ inline BinPooler(const RoiTiling& plan, const RoiScratch& scratch, GM_ADDR features, GM_ADDR out)
      : ring_(plan, features, scratch.corners),
        out_(GlobalAt<float>(out)),
        sums_(scratch.bins),
        pitch_(plan.pitch()),
        channels_(plan.channels) {}

  __aicore__ inline void Begin(ChannelSlice slice, uint64_t first_bin, uint64_t /*end_bin*/) {
    ring_.Choose(slice);
    count_ = slice.count;
    next_out_ = first_bin * channels_ + slice.first;
  }

  __aicore__ inline void operator()(const RoiSample<float>& sample) {
    Step& step = steps_[Advance()];
    ring_.Load(slot_, sample.pixel);
    step.kind = Step::kSample;
    for (uint32_t corner = 0; corner < kCorners; ++corner) step.weights[corner] = sample.weights[corner];
    step.ends_bin = false;
    bin_has_samples_ = true;
  }

  __aicore__ inline void EndBin(bool valid) {
    if (!bin_has_samples_) steps_[Advance()].kind = valid ? Step::kZeros : Step::kNans;
    steps_[slot_].ends_bin = true;
    bin_has_samples_ = false;
  }

  __aicore__ inline void End() {
    for (uint32_t step = 0; step < kHalf; ++step) steps_[Advance()] = Step{};
  }

 private:
  static constexpr uint32_t kHalf = RoiScratch::kSamples / 2;
  static constexpr int32_t kNanBits = 0x7fc00000;

  struct Step {
    enum Kind : uint8_t { kNothing, kSample, kZeros, kNans };
    float weights[kCorners] = {};
    Kind kind = kNothing;
    bool ends_bin = false;
  };

  // Returns the next slot to load, and sums the sample in the opposite slot of the ring.
  __aicore__ inline uint32_t Advance() {
    slot_ = (slot_ + 1) % RoiScratch::kSamples;
    if (slot_ % kHalf == 0) {
      WaitFor<AscendC::HardEvent::MTE2_V>();  // for the corners of the half that is summed next
      WaitFor<AscendC::HardEvent::V_MTE2>();  // for the sums of the half that is loaded next
    }
    Accumulate((slot_ + kHalf) % RoiScratch::kSamples);
    return slot_;
  }

  // Each corner has a sum of its own, so that the four calls of a sample share one wait.
  __aicore__ inline void Accumulate(uint32_t slot) {
    const Step& step = steps_[slot];
    if (step.kind == Step::kNothing) return;
    if (step.kind == Step::kSample) {
      WaitForVector();  // for the sums so far
      for (uint32_t corner = 0; corner < kCorners; ++corner) {
        const Tile<float> sum = sums_[corner * pitch_], values = ring_.Corner(slot, corner);
        begins_bin_ ? AscendC::Muls(sum, values, step.weights[corner], count_)
                    : AscendC::Axpy(sum, values, step.weights[corner], count_);
      }
    }
    begins_bin_ = step.ends_bin;
    if (step.ends_bin) StoreBin(step.kind);
  }

  __aicore__ inline void StoreBin(Step::Kind last) {
    const Tile<float> bin = sums_[kCorners * pitch_];
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the bin before to be stored
    if (last == Step::kSample) {
      ordered::Add(sums_, sums_, sums_[2 * pitch_], count_);
      AscendC::Add(sums_[pitch_], sums_[pitch_], sums_[3 * pitch_], count_);
      ordered::Add(bin, sums_, sums_[pitch_], count_);
    } else {
      ordered::Duplicate(As<int32_t>(bin), last == Step::kNans ? kNanBits : 0, count_);
    }
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for this bin
    CopyOut(out_[next_out_], bin, count_);
    next_out_ += channels_;
  }

  CornerRing ring_;
  const AscendC::GlobalTensor<float> out_;
  const Tile<float> sums_;  // One for each corner, then the finished bin.
  const uint32_t pitch_, channels_;
  int32_t count_ = 0;
  uint64_t next_out_ = 0;
  Step steps_[RoiScratch::kSamples];
  uint32_t slot_ = RoiScratch::kSamples - 1;
  bool bin_has_samples_ = false;  // For the bin that is being loaded.
  bool begins_bin_ = true;        // Whether the next sample to be summed is the first of its bin.
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_roi_align_rotated(GM_ADDR features, GM_ADDR rois, GM_ADDR out,
                                                                GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::RoiAlignRotatedTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::Arena arena(pipe, plan.rois.scratch_floats);
  const cannery::RoiScratch scratch(arena, plan.rois.pitch());
  cannery::BinPooler pooler(plan.rois, scratch, features, out);
  cannery::WalkBins(plan.rois, rois, scratch.rois, pooler);
}
