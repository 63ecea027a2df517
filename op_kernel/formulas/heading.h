// Cosine and sine of an angle, less its whole quarter turns.
#pragma once

#include "../common/float_range.h"
#include "xy_lanes.h"

namespace cannery {

template <class Scalar>
struct AngleConstants {
  static constexpr bool kSingle = sizeof(Scalar) == sizeof(float);

  // Pi / 2 in pieces. The first two are so short that their products with a count of turns are exact.
  static constexpr Scalar kQuarter1 = 0x1.92p0f;
  static constexpr Scalar kQuarter2 = 0x1.fb4p-12f;
  static constexpr Scalar kQuarter3 = Scalar(0x1.4442d2p-24f) - Scalar(0x1.ee59dap-50f);
  static constexpr Scalar kQuarter = kQuarter1 + (kQuarter2 + kQuarter3);
  static constexpr Scalar kQuartersPerRadian = 1 / kQuarter;
  static constexpr Scalar kQuartersPerDegree = Scalar(1) / 90;
  static constexpr Scalar kRadiansPerDegree = kQuarter / 90;

  // A little over an eighth of a turn, and the Taylor terms that reach the last bit there.
  static constexpr Scalar kLargestRest = 0.8f;
  static constexpr int kTerms = kSingle ? 5 : 8;
};

// The coefficient of x^kPower in the series of the cosine (even powers) or the sine (odd powers).
template <class Scalar, int kPower>
constexpr Scalar kTaylor = -kTaylor<Scalar, kPower - 2> / (kPower * (kPower - 1));
template <class Scalar>
constexpr Scalar kTaylor<Scalar, 0> = 1;
template <class Scalar>
constexpr Scalar kTaylor<Scalar, 1> = 1;

// Horner's rule for (cos x - 1, sin x / x - 1), from term kTerm down. `sum` holds the higher terms.
template <int kTerm, class Lanes>
__aicore__ inline void AddTaylorTerms(Lanes& v, Xy<typename Lanes::Value>& sum,
                                      const typename Lanes::Value& square) {
  v.Adds(sum.x, sum.x, kTaylor<typename Lanes::Scalar, 2 * kTerm>);
  v.Also().Adds(sum.y, sum.y, kTaylor<typename Lanes::Scalar, 2 * kTerm + 1>);
  XyLanes<Lanes>(v).Mul(sum, sum, Splat(square));
  if constexpr (kTerm > 1) AddTaylorTerms<kTerm - 1>(v, sum, square);
}

// The whole number of quarter turns nearest to `angle`, or to -angle if `negate` is set. `even_quarters`
// marks the lanes where that number is even.
template <class Lanes>
__aicore__ inline void QuarterTurns(Lanes& v, typename Lanes::Value& quarters,
                                    typename Lanes::Mask& even_quarters, typename Lanes::Value& spare,
                                    const typename Lanes::Value& angle, bool degrees, bool negate) {
  using K = AngleConstants<typename Lanes::Scalar>;
  const auto per_unit = degrees ? K::kQuartersPerDegree : K::kQuartersPerRadian;
  v.Muls(quarters, angle, negate ? -per_unit : per_unit);
  v.Adds(quarters, quarters, kRounder<typename Lanes::Scalar>);
  v.Adds(quarters, quarters, -kRounder<typename Lanes::Scalar>);
  // Adding twice kRounder rounds to an even number.
  v.Adds(spare, quarters, 2 * kRounder<typename Lanes::Scalar>);
  v.Adds(spare, spare, -2 * kRounder<typename Lanes::Scalar>);
  v.Equal(even_quarters, spare, quarters);
}

// Splits `angle` into quarter turns and a rest of at most an eighth of a turn either way. `heading` is the
// cosine and sine of the rest. `even_quarters` and `negate` are as for QuarterTurns.
template <class Lanes>
__aicore__ inline void Heading(Lanes v, Xy<typename Lanes::Value>& heading,
                               typename Lanes::Mask& even_quarters, const typename Lanes::Value& angle,
                               bool degrees, bool negate) {
  using Scalar = typename Lanes::Scalar;
  using K = AngleConstants<Scalar>;
  auto quarters = v.Even(), square = v.Even(), rest = v.Odd();

  v.Muls(rest, angle, negate ? -1.0f : 1.0f);
  QuarterTurns(v, quarters, even_quarters, heading.x, angle, degrees, negate);
  if (degrees) {
    v.Axpy(rest, quarters, -90.0f);  // Exact, so a large angle loses nothing in the conversion.
    v.Muls(rest, rest, K::kRadiansPerDegree);
  } else {
    v.Axpy(rest, quarters, -K::kQuarter1);
    v.Axpy(rest, quarters, -K::kQuarter2);
    v.Axpy(rest, quarters, -K::kQuarter3);
  }
  // A huge angle is too coarse to leave a small rest. Limiting the rest keeps the heading a unit vector.
  v.Mins(rest, rest, K::kLargestRest);
  v.Maxs(rest, rest, -K::kLargestRest);

  v.Mul(square, rest, rest);
  v.Muls(heading.x, square, kTaylor<Scalar, 2 * K::kTerms>);
  v.Also().Muls(heading.y, square, kTaylor<Scalar, 2 * K::kTerms + 1>);
  AddTaylorTerms<K::kTerms - 1>(v, heading, square);
  v.MulAdd(heading.y, heading.y, rest, rest);
  v.Also().Adds(heading.x, heading.x, 1.0f);
}

// The Taylor series from x^kPower on, divided by that power.
template <int kPower, class Scalar>
__aicore__ inline Scalar TaylorSum(Scalar square) {
  if constexpr (kPower / 2 > AngleConstants<Scalar>::kTerms) {
    return 0;
  } else {
    return kTaylor<Scalar, kPower> + square * TaylorSum<kPower + 2>(square);
  }
}

// The cosine and sine of one finite angle in radians, on the scalar unit. Unlike Heading, it keeps the
// quarter turns.
template <class Scalar>
__aicore__ inline Xy<Scalar> CosineAndSine(Scalar angle) {
  using K = AngleConstants<Scalar>;
  const Scalar quarters = (angle * K::kQuartersPerRadian + kRounder<Scalar>)-kRounder<Scalar>;
  Scalar rest = angle - quarters * K::kQuarter1 - quarters * K::kQuarter2 - quarters * K::kQuarter3;
  rest = rest > K::kLargestRest ? K::kLargestRest : rest > -K::kLargestRest ? rest : -K::kLargestRest;
  const Scalar cosine = TaylorSum<0>(rest * rest), sine = rest * TaylorSum<1>(rest * rest);
  const int32_t turns = quarters > -0x1p30f && quarters < 0x1p30f ? static_cast<int32_t>(quarters) : 0;
  const Xy<Scalar> heading = (turns & 1) != 0 ? Xy<Scalar>{-sine, cosine} : Xy<Scalar>{cosine, sine};
  return (turns & 2) != 0 ? Xy<Scalar>{-heading.x, -heading.y} : heading;
}

}  // namespace cannery
