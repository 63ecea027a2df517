// The grid of a call, in the float32 arithmetic that every backend shares.
#pragma once

#include <cmath>

#include "../../op_kernel/point_cells_tiling.h"
#include "../common/dims.h"
#include "../common/status.h"

namespace cannery {

inline Status MakeGrid(const std::vector<double>& voxel_size, const std::vector<double>& point_range,
                       VoxelGrid& grid) {
  constexpr float kMaxCells = 1 << 21;  // Along an axis. The NPU's floor is exact up to here.
  constexpr int64_t kMaxKeyedCells = 1 << 30;
  for (int axis = 0; axis < 3; ++axis) {
    const double size = voxel_size[axis], low = point_range[axis], high = point_range[axis + 3];
    if (!(size >= 1e-12 && size <= 1e12)) {
      return Status::Refuse("voxel_size must hold numbers from 1e-12 to 1e12, got " + Show(voxel_size));
    }
    if (!(-1e30 <= low && low < high && high <= 1e30)) {
      return Status::Refuse(
          "point_range must lie between -1e30 and 1e30, with each low side below the high one, got " +
          Show(point_range));
    }
    grid.low[axis] = static_cast<float>(low);
    grid.size[axis] = static_cast<float>(size);
    const float cells = std::round((static_cast<float>(high) - grid.low[axis]) / grid.size[axis]);
    if (cells > kMaxCells) {
      return Status::Refuse("point_range may span at most 2^21 times voxel_size along an axis, got " +
                            Show(point_range) + " and " + Show(voxel_size));
    }
    grid.cells[axis] = static_cast<int32_t>(cells);
  }
  const int64_t layer = int64_t{grid.cells[0]} * grid.cells[1];
  const bool has_keys = layer <= kMaxKeyedCells && layer * grid.cells[2] <= kMaxKeyedCells;
  grid.key_strides[0] = has_keys ? 1 : 0;
  grid.key_strides[1] = has_keys ? grid.cells[0] : 0;
  grid.key_strides[2] = has_keys ? static_cast<int32_t>(layer) : 0;
  return Status::Ok();
}

}  // namespace cannery
