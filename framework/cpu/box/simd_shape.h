// What the CPU's loops need to know about a kind of shape and a formula, beyond what
// op_kernel/formulas/box_shape.h shows. simd_box.h is the example.
#pragma once

namespace cannery {

template <class Shape>
struct SimdShape;

template <class Formula>
struct SimdFormula;

// The SimdFormula of a formula none of whose options become constants.
template <class Formula>
struct SimdFormulaAsItIs {
  template <class Loop>
  static void WithConstants(const Formula& formula, const Loop& loop) {
    loop(SimdFormulaAsItIs{formula});
  }

  Formula Get() const { return formula; }

  Formula formula;
};

// False spares the compiler the loops for constants and columns that never come together.
template <class Fixed, int kColumns>
constexpr bool kMayHaveColumns = true;

}  // namespace cannery
