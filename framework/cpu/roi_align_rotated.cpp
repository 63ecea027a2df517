#include <limits>

#include "roi_align_rotated_call.h"
#include "rois/channels.h"

namespace cannery::roi_align_rotated {
namespace {

template <class T>
void PoolRoi(const Call& call, const RoiOptions<T>& options, int64_t roi) {
  using Lanes = SimdLanes<T>;
  const int64_t channels = call.out.shape[3];
  const CornerOffsets<T> corners(options, channels);
  const RoiSamples<T> samples(options, call.rois.As<T>() + roi * kRoiColumns);
  T* bin = call.out.As<T>() + roi * options.rows * options.columns * channels;
  const auto add = [&](const RoiSample<T> sample) {
    const T* const pixel = call.features.As<T>() + sample.pixel * channels;
    T* const sums = bin;
    ForEachRegister<Lanes::kCount>(channels, [=](int64_t channel, auto count) {
      auto sum = Lanes::Load(sums + channel, count);
#pragma GCC unroll 4
      for (int corner = 0; corner < 4; ++corner) {
        Lanes::Axpy(sum, Lanes::Load(pixel + corners.of[corner] + channel, count), sample.weights[corner]);
      }
      Lanes::Store(sums + channel, sum, count);
    });
  };
  for (int32_t row = 0; row < options.rows; ++row) {
    StopIfInterrupted();
    for (int32_t column = 0; column < options.columns; ++column, bin += channels) {
      std::fill_n(bin, channels, samples.valid() ? 0 : std::numeric_limits<T>::quiet_NaN());
      samples.ForEachInBin(row, column, add);
    }
  }
}

template <class T>
void RunAs(const Call& call, int threads) {
  constexpr int64_t kRoisPerTask = 8;
  const auto options = RoiOptionsOf<T>(call, call.features, call.out);
  ParallelFor(threads, call.rois.shape[0], kRoisPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t roi = begin; roi < end; ++roi) PoolRoi(call, options, roi);
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.out.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::roi_align_rotated
