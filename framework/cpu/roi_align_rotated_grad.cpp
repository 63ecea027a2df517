#include "op_kernel/common/sizes.h"
#include "roi_align_rotated_grad_call.h"
#include "rois/channels.h"

namespace cannery::roi_align_rotated_grad {
namespace {

// Adds one RoI's gradient to the channels from `begin` to `end`.
template <class T>
void SpreadRoi(const Call& call, const RoiOptions<T>& options, int64_t roi, int64_t begin, int64_t end) {
  using Lanes = SimdLanes<T>;
  const int64_t channels = call.grad.shape[3];
  const CornerOffsets<T> corners(options, channels);
  const RoiSamples<T> samples(options, call.rois.As<T>() + roi * kRoiColumns);
  const T* bin = call.grad.As<T>() + roi * options.rows * options.columns * channels;
  const auto spread = [&](const RoiSample<T> sample) {
    T* const pixel = call.features_grad.As<T>() + sample.pixel * channels + begin;
    const T* const grads = bin + begin;
    ForEachRegister<Lanes::kCount>(end - begin, [=](int64_t channel, auto count) {
      const auto grad = Lanes::Load(grads + channel, count);
#pragma GCC unroll 4
      for (int corner = 0; corner < 4; ++corner) {
        T* const target = pixel + corners.of[corner] + channel;
        auto sum = Lanes::Load(target, count);
        Lanes::Axpy(sum, grad, sample.weights[corner]);
        Lanes::Store(target, sum, count);
      }
    });
  };
  for (int32_t row = 0; row < options.rows; ++row) {
    StopIfInterrupted();
    for (int32_t column = 0; column < options.columns; ++column, bin += channels) {
      samples.ForEachInBin(row, column, spread);
    }
  }
}

// RoIs overlap, so the threads share out the channels. Each sum then has one order, whatever their number.
template <class T>
void RunAs(const Call& call, int threads) {
  constexpr int64_t kChannelStep = 32, kClearedPerTask = 1 << 20;
  const auto options = RoiOptionsOf<T>(call, call.features_grad, call.grad);
  const int64_t channels = call.grad.shape[3];
  ParallelFor(threads, Numel(call.features_grad.shape), kClearedPerTask, [&](int64_t begin, int64_t end) {
    std::fill(call.features_grad.As<T>() + begin, call.features_grad.As<T>() + end, T{0});
  });
  ParallelFor(threads, channels, RoundUp(CeilDiv(channels, threads), kChannelStep),
              [&](int64_t begin, int64_t end) {
                for (int64_t roi = 0; roi < call.rois.shape[0]; ++roi)
                  SpreadRoi(call, options, roi, begin, end);
              });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.grad.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::roi_align_rotated_grad
