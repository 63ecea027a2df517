// A table from a cell to its voxel with an entry for every cell. It serves grids as small as that of pillars.
#pragma once

#include <algorithm>
#include <vector>

#include "../common/simd.h"
#include "cell_list.h"

namespace cannery {

// The part of a grid from its origin to the furthest cell in use.
struct UsedGrid {
  UsedGrid(CellList cells, int64_t count)
      : layers(Extent(cells.z, count)), rows(Extent(cells.y, count)), columns(Extent(cells.x, count)) {}

  double CellCount() const { return 1.0 * layers * rows * columns; }

  int64_t layers, rows, columns;

 private:
  static int64_t Extent(const int32_t* coordinates, int64_t count) {
    int32_t largest = 0;
    ForEachRegister<kCellsAtOnce>(count, [&](int64_t first, auto length) {
      for (int k = 0; k < length; ++k) largest = std::max(largest, coordinates[first + k]);
    });
    return largest + int64_t{1};
  }
};

class IndexedCells {
 public:
  // The grid has fewer than 2^32 cells.
  IndexedCells(const UsedGrid& grid, int32_t max_voxels)
      : rows_(grid.rows), columns_(grid.columns), max_voxels_(max_voxels), entries_(1 + grid.CellCount()) {}

  int64_t voxels() const { return voxels_; }

  template <class Count>
  void Assign(CellList cells, Count count, int32_t* __restrict voxels) {
    uint32_t places[kCellsAtOnce];
    for (int k = 0; k < count; ++k) {
      const uint32_t inside = ~(cells.z[k] | cells.y[k] | cells.x[k]) >> 31;
      places[k] = (1 + (cells.z[k] * rows_ + cells.y[k]) * columns_ + cells.x[k]) & inside;
    }
    int32_t* const entries = entries_.data();
    if (voxels_ == max_voxels_) {
      for (int k = 0; k < count; ++k) voxels[k] = entries[places[k]];
      return;
    }
    int32_t last = voxels_;
    for (int k = 0; k < count; ++k) {
      int32_t& entry = entries[places[k]];
      const int32_t is_new = (entry == 0) & (places[k] != 0) & (last < max_voxels_);
      last += is_new;
      voxels[k] = entry |= last & -is_new;
    }
    voxels_ = last;
  }

 private:
  const uint32_t rows_, columns_;
  const int32_t max_voxels_;
  int32_t voxels_ = 0;
  std::vector<int32_t> entries_;  // The first stays 0, for the points outside the grid.
};

}  // namespace cannery
