// The lanes of RoIAlign and its gradient are the channels of a pixel.
#pragma once

#include "../common/interruption.h"
#include "../common/parallel.h"
#include "../common/simd.h"
#include "op_host/rois/roi_call.h"
#include "op_kernel/formulas/roi_samples.h"

namespace cannery {

// From a sample's top left pixel to each of its corners, in elements.
template <class T>
struct CornerOffsets {
  CornerOffsets(const RoiOptions<T>& options, int64_t channels) {
    const int64_t right = channels * PixelsToRight(options), down = channels * PixelsDown(options);
    of[1] = right, of[2] = down, of[3] = down + right;
  }

  int64_t of[4] = {};
};

}  // namespace cannery
