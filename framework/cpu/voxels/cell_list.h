// The cell of each point, and what a table from cells to voxels does with them.
#pragma once

#include <cstdint>

namespace cannery {

// A point outside the grid has negative coordinates.
struct CellList {
  CellList From(int64_t point) const { return {z + point, y + point, x + point}; }

  const int32_t *z, *y, *x;
};

// A table's Assign(cells, count, voxels) finds the voxels of at most so many cells. Voxels count from 1, and
// 0 means none. A new cell gets the next voxel while there is one. Whether a point's cell is new, known or
// dropped is as good as random, so the tables avoid branches on that.
constexpr int kCellsAtOnce = 256;

}  // namespace cannery
