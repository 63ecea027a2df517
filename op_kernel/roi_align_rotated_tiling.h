#pragma once

#include "rois/roi_tiling.h"

namespace cannery {

struct RoiAlignRotatedTiling {
  RoiTiling rois;
};

}  // namespace cannery
