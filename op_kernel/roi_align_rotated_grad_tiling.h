#pragma once

#include "rois/roi_tiling.h"

namespace cannery {

struct RoiAlignRotatedGradTiling {
  RoiTiling rois;
};

}  // namespace cannery
