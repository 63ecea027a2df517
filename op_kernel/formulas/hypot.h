// hypot and its gradient, for any lanes. Kernels include hypot/hypot_tile.h. Each kind of lanes supplies:
//
// - UnitScale(v, scale, inverse, spare, x, y): a power of two and its reciprocal, both normal numbers
//   whatever x and y are, such that scale * max(|x|, |y|) is below 8 and, unless 0, has a normal square.
// - KeepInfinity(v, out, a, b): makes `out`, the root of the squares a and b, infinite where one of them is.
#pragma once

#include "../common/float_range.h"

namespace cannery {

// Optional steps. Which are needed depends on the inputs' type and on the accuracy of the square root.
struct HypotSteps {
  bool scale;   // Set if the squares could overflow or underflow.
  bool refine;  // Set if a root that is 1 ulp off would show in the result. It needs `scale`.
};

namespace hypot_detail {

// Adding the smallest normal number changes only a length of 0, since all others here are far larger.
template <class Lanes, class Value>
__aicore__ inline void AvoidZero(Lanes v, Value& divisor, const Value& length) {
  v.Adds(divisor, length, kSmallestNormal<typename Lanes::Scalar>);
}

template <class Lanes, class Value>
__aicore__ inline void RootOfSum(Lanes v, Value& root, const Value& a, const Value& b, bool refine) {
  Value sum = refine ? v.Odd() : root;
  v.Add(sum, a, b);
  v.Sqrt(root, sum);
  if (!refine) return;
  // A Newton step on the residual, which hardly feels the error of the division. The caps keep an infinite
  // root from turning into NaN.
  constexpr float kAboveAnyScaledRoot = 16;
  Value spare = v.Even();
  v.Mul(spare, root, root);
  v.Mins(spare, spare, kAboveAnyScaledRoot * kAboveAnyScaledRoot);
  v.Sub(sum, sum, spare);
  AvoidZero(v, spare, root);
  v.Mins(spare, spare, kAboveAnyScaledRoot);
  v.Div(sum, sum, spare);
  v.Axpy(root, sum, 0.5f);
}

// Leaves the squares, which may be scaled, in xx and yy.
template <class Lanes, class Value>
__aicore__ inline void Length(Lanes v, Value& out, Value& xx, Value& yy, const Value& x, const Value& y,
                              HypotSteps steps) {
  Value inverse = v.Odd();
  if (steps.scale) {
    UnitScale(v, yy, inverse, xx, x, y);
    v.Mul(xx, x, yy);
    v.Mul(out, y, yy);
  }
  const Value &along = steps.scale ? xx : x, &across = steps.scale ? out : y;
  v.Mul(xx, along, along);
  v.Also().Mul(yy, across, across);
  RootOfSum(v, out, xx, yy, steps.refine);
  if (steps.scale) v.Mul(out, out, inverse);
}

}  // namespace hypot_detail

// `out` may be x or y, which are otherwise left alone. Fastest when all three are even.
template <class Lanes, class Value>
__aicore__ inline void Hypot(Lanes v, Value& out, const Value& x, const Value& y, HypotSteps steps) {
  Value xx = v.Even(), yy = v.Odd();
  hypot_detail::Length(v, out, xx, yy, x, y, steps);
  KeepInfinity(v, out, xx, yy);  // Infinity beats NaN.
}

// (x_grad, y_grad) = grad * (x, y) / hypot(x, y), and 0 at the origin. The results may be x and y.
template <class Lanes, class Value>
__aicore__ inline void HypotGrad(Lanes v, Value& x_grad, Value& y_grad, const Value& x, const Value& y,
                                 const Value& grad, bool scale) {
  Value length = v.Even(), spare = v.Odd();
  if (scale) {
    Value unused = v.Odd();
    UnitScale(v, spare, unused, length, x, y);
    v.Mul(x_grad, x, spare);
    v.Also().Mul(y_grad, y, spare);
  }
  const Value &along = scale ? x_grad : x, &across = scale ? y_grad : y;
  v.Mul(length, along, along);
  v.Also().Mul(spare, across, across);
  v.Add(length, length, spare);
  v.Sqrt(length, length);
  hypot_detail::AvoidZero(v, spare, length);
  v.Div(x_grad, along, spare);
  v.Also().Div(y_grad, across, spare);
  v.Mul(x_grad, x_grad, grad);
  v.Also().Mul(y_grad, y_grad, grad);
}

}  // namespace cannery
