// A coarse map of where any box reaches. Most points of a cloud lie elsewhere, and need no test at all.
#pragma once

#include <cmath>
#include <vector>

#include "framework/cpu/box/bounds_tree.h"

namespace cannery {

template <class T>
class CoveredCells {
  using Lanes = SimdLanes<T>;
  using Value = typename Lanes::Value;

 public:
  using Cells = simd::Vector<int32_t, Lanes::kCount>;

  // The cells span `area`, and the outermost ones reach on without end. Fewer points pay for fewer cells.
  CoveredCells(const Bounds<T>& area, int64_t point_count)
      : side_(std::clamp<int>(std::sqrt(point_count / kPointsPerCell), 1, kMaxSide)),
        start_(area.low),
        cells_per_unit_{side_ / (area.high.x - area.low.x), side_ / (area.high.y - area.low.y)},
        covered_(side_ * side_) {}

  void Cover(const Bounds<T>& bounds) {
    Value x = Lanes::Broadcast(bounds.low.x), y = Lanes::Broadcast(bounds.low.y);
    x[1] = bounds.high.x;
    y[1] = bounds.high.y;
    const Cells columns = Along(x, start_.x, cells_per_unit_.x), rows = Along(y, start_.y, cells_per_unit_.y);
    for (int row = rows[0]; row <= rows[1]; ++row) {
      std::fill(&covered_[row * side_ + columns[0]], &covered_[row * side_ + columns[1]] + 1, 1);
    }
  }

  CANNERY_INLINE Cells CellsOf(const Xy<Value>& points) const {
    return Along(points.y, start_.y, cells_per_unit_.y) * side_ +
           Along(points.x, start_.x, cells_per_unit_.x);
  }

  // 1 or 0.
  CANNERY_INLINE int IsCovered(int32_t cell) const { return covered_[cell]; }

 private:
  static constexpr int kMaxSide = 160, kPointsPerCell = 4;

  // This never falls as `at` rises, so a point within bounds gets a cell within theirs. NaN gives 0, which
  // keeps that true for an area that is empty or has no end.
  CANNERY_INLINE Cells Along(Value at, T start, T cells_per_unit) const {
    const Value cell = (at - start) * cells_per_unit, last = Lanes::Broadcast(side_ - 1);
    return __builtin_convertvector(cell > 0 ? (cell < last ? cell : last) : Value{}, Cells);
  }

  int side_;
  Xy<T> start_;
  Xy<T> cells_per_unit_;
  std::vector<uint8_t> covered_;
};

}  // namespace cannery
