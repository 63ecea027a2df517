// What the sampling of RoIAlign needs to know about a call. For host and kernel.
#pragma once

#include <cstdint>

namespace cannery {

constexpr uint32_t kRoiColumns = 6;  // image, cx, cy, w, h, angle

template <class Scalar>
struct RoiOptions {
  int32_t images, height, width;  // Of the feature maps.
  int32_t rows, columns;          // Of a RoI's bins.
  int32_t sampling_ratio;
  Scalar spatial_scale;
  bool aligned, clockwise;
};

}  // namespace cannery
