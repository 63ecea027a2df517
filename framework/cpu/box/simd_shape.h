// What the CPU's loops need to know about a kind of shape and a formula, beyond what
// op_kernel/formulas/box_shape.h shows. simd_box.h is the example.
#pragma once

namespace cannery {

template <class Shape>
struct SimdShape;

template <class Formula>
struct SimdFormula;

// False spares the compiler the loops for constants and columns that never come together.
template <class Fixed, int kColumns>
constexpr bool kMayHaveColumns = true;

}  // namespace cannery
