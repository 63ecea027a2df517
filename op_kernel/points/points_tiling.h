// The plan of the kernels that test points against boxes. For host and kernel.
#pragma once

#include "../boxes/pairs_tiling.h"
#include "../formulas/box_layout.h"

namespace cannery {

// This many points are loaded at once, at most.
constexpr uint32_t kBlockPoints = 1024;

struct PointsTiling {
  CANNERY_HOST_DEVICE uint32_t coordinates() const { return layout.volume ? 3 : 2; }

  BoxLayout layout;
  float margin;
  ShapeSizes box;
  uint32_t point_columns;
  uint32_t table_lanes;  // For a block of boxes.
  uint32_t grid_rows;    // A grid is this many points, a multiple of kBlockLanes, against kRepeatLanes boxes.
  uint32_t arena_floats;
  uint32_t fewest_points;  // A cut moves back rather than leave a block with fewer.
  // The rows are boxes and the columns are points, so boxes stay loaded for many blocks of points.
  BlockCuts cuts;
};

}  // namespace cannery
