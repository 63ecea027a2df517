// Quadrilaterals and their overlap for the CPU's loops. simd_box.h explains the members.
#pragma once

#include "framework/cpu/common/simd_layout.h"
#include "op_kernel/formulas/quad_shape.h"
#include "simd_shape.h"

namespace cannery {

template <>
struct SimdShape<QuadShape> {
  template <class Loop>
  static void WithColumns(const QuadShape&, const Loop& loop) {
    loop(std::integral_constant<int, kQuadColumns>());
  }

  template <int kColumns>
  static CANNERY_INLINE QuadShape Fixed(QuadShape shape) {
    return shape;
  }
};

template <>
struct SimdFormula<QuadOverlapFormula> : SimdFormulaAsItIs<QuadOverlapFormula> {};

}  // namespace cannery
