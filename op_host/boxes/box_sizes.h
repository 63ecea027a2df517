// The room that op_kernel/formulas/box_shape.h needs in UB. The simulator reports a budget that is too small.
#pragma once

#include "box_call.h"
#include "pairs_plan.h"

namespace cannery {

inline ShapeSizes BoxSizes(const BoxLayout& layout) {
  constexpr TileBudget kPrepareTiles = {3, 4}, kBoundsTiles = {2, 5};
  const uint32_t fields = kFootprintFields + (layout.corners ? 2 : 0) + (layout.volume ? 2 : 0);
  return {static_cast<uint32_t>(ColumnsOf(layout)), fields, kPrepareTiles, kBoundsTiles};
}

inline PairSizes OverlapSizes(const BoxLayout& layout) {
  constexpr TileBudget kOverlapTiles = {6, 7};
  return {BoxSizes(layout), BoxSizes(layout), kOverlapTiles};
}

}  // namespace cannery
