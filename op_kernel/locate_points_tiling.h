#pragma once

#include "points/points_tiling.h"

namespace cannery {

struct LocatePointsTiling {
  // With several blocks of boxes, the workspace has this many floats a batch, for the lowest boxes so far.
  CANNERY_HOST_DEVICE uint64_t partial_pitch() const {
    return RoundUp(pairs.cuts.columns.length, kRepeatLanes);
  }

  PointsTiling pairs;
  bool sorts_boxes;  // Whether a core has enough points to pay for sorting the boxes into cells.
};

}  // namespace cannery
