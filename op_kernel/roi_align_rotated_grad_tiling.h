#pragma once

#include "rois/roi_tiling.h"

namespace cannery {

struct RoiAlignRotatedGradTiling {
  RoiTiling rois;
  uint64_t grad_floats;  // Of the feature maps' gradient.
};

}  // namespace cannery
