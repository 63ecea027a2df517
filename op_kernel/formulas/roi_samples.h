// Where a rotated RoI samples its feature map. This is scalar code: the lanes of RoIAlign are the channels.
#pragma once

#include "../common/sizes.h"
#include "heading.h"
#include "roi_options.h"

namespace cannery {

// The four pixels around a point, and their shares of its bin.
template <class Scalar>
struct RoiSample {
  int64_t pixel;      // The top left one, counted through all images.
  Scalar weights[4];  // Top left, top right, bottom left, bottom right.
};

// A map of one row or one column has no neighbour there. The same pixel stands in, with a weight of 0.
template <class Scalar>
__aicore__ inline int32_t PixelsToRight(const RoiOptions<Scalar>& options) {
  return options.width > 1 ? 1 : 0;
}
template <class Scalar>
__aicore__ inline int32_t PixelsDown(const RoiOptions<Scalar>& options) {
  return options.height > 1 ? options.width : 0;
}

template <class Scalar>
class RoiSamples {
 public:
  // With a sampling ratio of 0 there is a sample for each pixel of a RoI, so a longer side would take hours.
  static constexpr Scalar kLongestAdaptiveSide = 4096;

  // `roi` has kRoiColumns values.
  __aicore__ inline RoiSamples(const RoiOptions<Scalar>& options, const Scalar* roi) : options_(options) {
    const Scalar scale = options.spatial_scale, shift = options.aligned ? 0.5f : 0.0f;
    const Scalar x = roi[1] * scale - shift, y = roi[2] * scale - shift;
    Scalar width = roi[3] * scale, height = roi[4] * scale;
    // A product with 0 is 0 only for a finite number.
    const bool finite = x * 0 + y * 0 + width * 0 + height * 0 + roi[5] * 0 == 0;
    const bool adapts = options.sampling_ratio == 0;
    valid_ = finite && roi[0] >= 0 && roi[0] < static_cast<Scalar>(options.images) &&
             !(adapts && (width > kLongestAdaptiveSide || height > kLongestAdaptiveSide));
    if (!valid_) return;
    if (!options.aligned) width = Max<Scalar>(width, 1), height = Max<Scalar>(height, 1);

    const Scalar bin_width = width / static_cast<Scalar>(options.columns);
    const Scalar bin_height = height / static_cast<Scalar>(options.rows);
    across_ = adapts ? Ceiling(bin_width) : options.sampling_ratio;
    down_ = adapts ? Ceiling(bin_height) : options.sampling_ratio;
    if (across_ == 0 || down_ == 0) return;
    step_ = {bin_width / static_cast<Scalar>(across_), bin_height / static_cast<Scalar>(down_)};
    first_ = {(step_.x - width) * 0.5f, (step_.y - height) * 0.5f};
    centre_ = {x, y};
    heading_ = CosineAndSine(options.clockwise ? roi[5] : -roi[5]);
    share_ = 1 / static_cast<Scalar>(across_ * down_);
    image_start_ = int64_t{static_cast<int32_t>(roi[0])} * options.height * options.width;
  }

  // Whether its numbers are finite and its image exists. Otherwise it has no samples.
  __aicore__ inline bool valid() const { return valid_; }

  // Calls visit(sample) for each sample of a bin within one pixel of the map. The others count as 0.
  template <class Visit>
  __aicore__ inline void ForEachInBin(int32_t row, int32_t column, Visit& visit) const {
    const auto width = static_cast<Scalar>(options_.width), height = static_cast<Scalar>(options_.height);
    for (int32_t j = row * down_; j < (row + 1) * down_; ++j) {
      const Scalar local_y = first_.y + static_cast<Scalar>(j) * step_.y;
      const Xy<Scalar> line = {centre_.x - local_y * heading_.y, centre_.y + local_y * heading_.x};
      for (int32_t i = column * across_; i < (column + 1) * across_; ++i) {
        const Scalar local_x = first_.x + static_cast<Scalar>(i) * step_.x;
        const Scalar x = line.x + local_x * heading_.x, y = line.y + local_x * heading_.y;
        if (!(x >= -1 && x <= width && y >= -1 && y <= height)) continue;
        const Between left = Locate(x, options_.width), top = Locate(y, options_.height);
        const Scalar lower = top.fraction * share_, upper = share_ - lower;
        const Scalar upper_right = upper * left.fraction, lower_right = lower * left.fraction;
        visit(RoiSample<Scalar>{image_start_ + int64_t{top.index} * options_.width + left.index,
                                {upper - upper_right, upper_right, lower - lower_right, lower_right}});
      }
    }
  }

 private:
  struct Between {
    int32_t index;
    Scalar fraction;  // Of the way from this pixel to the next.
  };

  // A point beyond the first or last pixel takes that pixel's value.
  __aicore__ static inline Between Locate(Scalar at, int32_t pixels) {
    if (at <= 0 || pixels == 1) return {0, 0};
    const auto index = static_cast<int32_t>(at);
    return index >= pixels - 1 ? Between{pixels - 2, 1} : Between{index, at - static_cast<Scalar>(index)};
  }

  __aicore__ static inline int32_t Ceiling(Scalar length) {
    const auto whole = static_cast<int32_t>(Max<Scalar>(length, 0));
    return whole + (length > static_cast<Scalar>(whole));
  }

  Xy<Scalar> centre_ = {}, heading_ = {};
  Xy<Scalar> first_ = {}, step_ = {};  // Of the samples, in the RoI's own frame.
  int32_t across_ = 0, down_ = 0;      // Samples in a bin.
  Scalar share_ = 0;
  int64_t image_start_ = 0;
  bool valid_ = false;
  const RoiOptions<Scalar>& options_;
};

}  // namespace cannery
