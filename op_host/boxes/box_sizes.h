// The room that box_shape.h and quad_shape.h of op_kernel/formulas need in UB. The simulator reports a budget
// that is too small.
#pragma once

#include "box_call.h"
#include "pairs_plan.h"

namespace cannery {

inline ShapeSizes BoxSizes(const BoxLayout& layout) {
  constexpr TileBudget kBoundsTiles = {2, 4};
  const TileBudget prepare_tiles = {layout.upright ? 4u : 3u, 4};
  const uint32_t fields = kFootprintFields + (layout.corners ? 2 : 0) + (layout.volume ? 2 : 0);
  return {static_cast<uint32_t>(ColumnsOf(layout)), fields, prepare_tiles, kBoundsTiles};
}

inline PairSizes QuadOverlapSizes() {
  constexpr TileBudget kPrepareTiles = {4, 5}, kBoundsTiles = {2, 1}, kOverlapTiles = {19, 14};
  constexpr ShapeSizes kQuad = {kQuadColumns, kQuadFields, kPrepareTiles, kBoundsTiles};
  return {kQuad, kQuad, kOverlapTiles};
}

inline PairSizes OverlapSizes(const BoxLayout& layout) {
  if (layout.quadrilateral) return QuadOverlapSizes();
  constexpr TileBudget kOverlapTiles = {6, 7};
  return {BoxSizes(layout), BoxSizes(layout), kOverlapTiles};
}

// For MeasureFormula.
inline PairSizes MeasureSizes(const BoxLayout& layout, Measure measure) {
  PairSizes sizes = OverlapSizes(layout);
  if (measure == Measure::kGiou) sizes.formula_tiles = {layout.volume ? 10u : 9u, 10};
  if (measure == Measure::kDiou) sizes.formula_tiles = {layout.volume ? 7u : 6u, 7};
  return sizes;
}

}  // namespace cannery
