// The steps of each row of the function table. They follow the formulas of asc-devkit's impl/adv_api/detail
// for the 910, so that they round, overflow and cost as those do. Where that takes a polynomial, the
// instructions are only counted. The 950's own calls, which run in registers, are given the fewest
// instructions that they need.
#include <cmath>

#include "calls/formula.h"

namespace cannery::sim {
namespace {

constexpr Number kLargestAngle = 65504;

template <float (*kFunction)(float)>
Number InFloat(Number a, Number, Number) {
  return kFunction(a);
}

// The quotient x / (1 + exp(y)), in y.
void OverOnePlusExp(const Formula& f, const Tile& x) {
  f(Op::kExp, f.y, f.y);
  f(Op::kAdds, f.y, f.y, 1);
  f(Op::kDiv, f.y, x, f.y);
}

// The variant of the Gelu calls that is asked for with highPerformance multiplies by a coarse reciprocal.
void GeluDivide(const Formula& f, const Tile& dst, const Tile& numerator, const Tile& denominator) {
  if (!f.variant) return f(Op::kDiv, dst, numerator, denominator);
  f(Op::kReciprocal, denominator, denominator);
  f(Op::kMul, dst, numerator, denominator);
}

Number ClampedAtan(Number a, Number, Number) { return std::atan(Minimum(Maximum(a, -10000), 10000)); }

Number WholePower(Number base, Number exponent, Number) {
  if (exponent < 0) return std::fabs(base) == 1 ? std::pow(base, exponent) : 0;
  uint32_t power = 1, square = static_cast<int64_t>(base);
  for (uint64_t bits = exponent; bits != 0; bits /= 2, square *= square) power *= bits % 2 ? square : 1;
  return power;
}

// exp(b ln|a|), whose error grows with the exponent. Signs and special cases are those of C.
Number PowerByLogarithm(Number a, Number b, Number) {
  const float exact = std::pow(float(a), float(b));
  if (!std::isnormal(exact) || !std::isnormal(a) || !std::isnormal(b)) return exact;
  return std::copysign(std::exp(float(b) * std::log(std::fabs(float(a)))), exact);
}

}  // namespace

// ---- Rounding, signs and bounds

void ExpandFloor(const Formula& f) { f.steps.Cast(f.y, f.a, Rounding::kFloor); }
void ExpandCeil(const Formula& f) { f.steps.Cast(f.y, f.a, Rounding::kCeil); }
void ExpandRound(const Formula& f) { f.steps.Cast(f.y, f.a, Rounding::kNearestEven); }
void ExpandTrunc(const Formula& f) { f.steps.Cast(f.y, f.a, Rounding::kTrunc); }
void ExpandClampMin(const Formula& f) { f(Op::kMaxs, f.y, f.a, f.b); }
void ExpandClampMax(const Formula& f) { f(Op::kMins, f.y, f.a, f.b); }

void ExpandFrac(const Formula& f) {
  ExpandTrunc(f);
  f(Op::kSub, f.y, f.a, f.y);
}

void ExpandFmod(const Formula& f) {
  if (f.variant) {
    return f.Priced({{Op::kDiv, 11}, {Op::kCast, 11}, {Op::kMulAddDst, 11}},
                    [](Number a, Number b, Number) { return std::fmod(a, b); });
  }
  f(Op::kDiv, f.y, f.a, f.b);
  f.steps.Cast(f.y, f.y, Rounding::kTrunc);
  f(Op::kMul, f.y, f.y, f.b);
  f(Op::kSub, f.y, f.a, f.y);
}

void ExpandSign(const Formula& f) {
  f.Priced({{Op::kDuplicate, 3}, {Op::kCompare, 2}, {Op::kSelect, 2}, {Op::kAdd, 1}},
           [](Number a, Number, Number) -> Number { return (a > 0) - (a < 0); });
}

void ExpandXor(const Formula& f) {
  const Tile either = f.temporaries[0];
  f(Op::kOr, either, f.a, f.b);
  f(Op::kAnd, f.y, f.a, f.b);
  f(Op::kNot, f.y, f.y);
  f(Op::kAnd, f.y, f.y, either);
}

void ExpandAxpy(const Formula& f) {
  f(Op::kMuls, f.y, f.a, NumberOf(f.b));
  f(Op::kAdd, f.y, f.y, f.c);
}

// ---- Powers and logarithms

// exp(floor(x)) times a Taylor series of exp(x - floor(x)), with `variant` terms after the first.
void ExpandExp(const Formula& f) {
  if (f.variant == 0) return f(Op::kExp, f.y, f.a);
  const Tile whole = f.temporaries[0], fraction = f.temporaries[1], term = f.temporaries[2];
  f.steps.Cast(whole, f.a, Rounding::kFloor);
  f(Op::kSub, fraction, f.a, whole);
  f(Op::kExp, whole, whole);
  f(Op::kAdds, term, fraction, 0);
  f(Op::kAdds, f.y, fraction, 1);
  for (int order = 2; order <= f.variant; ++order) {
    f(Op::kMul, term, term, fraction);
    f(Op::kMuls, term, term, 1.0 / order);
    f(Op::kAdd, f.y, f.y, term);
  }
  f(Op::kMul, f.y, f.y, whole);
}

void ExpandLog(const Formula& f) { f(Op::kLn, f.y, f.a); }

void ExpandLog2(const Formula& f) {
  ExpandLog(f);
  f(Op::kMuls, f.y, f.y, M_LOG2E);
}

void ExpandLog10(const Formula& f) {
  ExpandLog(f);
  f(Op::kMuls, f.y, f.y, M_LOG10E);
}

// The device's loop over the bits of a whole exponent is given eight turns, whatever the exponents are.
void ExpandPower(const Formula& f) {
  if (!IsFloat(f.y.type))
    return f.Priced({{Op::kMul, 16}, {Op::kShiftRight, 16}, {Op::kCompare, 8}, {Op::kSelect, 8}}, WholePower);
  f.Priced({{Op::kLn, 1},
            {Op::kExp, 1},
            {Op::kAbs, 4},
            {Op::kMul, 10},
            {Op::kCast, 4},
            {Op::kCompare, 10},
            {Op::kSelect, 8}},
           f.variant ? [](Number a, Number b, Number) { return std::pow(a, b); } : PowerByLogarithm);
}

// ---- Trigonometric and hyperbolic functions

void ExpandSin(const Formula& f) {
  f.Priced({{Op::kMul, 11}, {Op::kMuls, 14}, {Op::kCast, 2}}, InFloat<sinf>,
           f.variant ? INFINITY : kLargestAngle);
}

void ExpandCos(const Formula& f) {
  f.Priced({{Op::kMul, 12}, {Op::kMuls, 20}, {Op::kCast, 2}}, InFloat<cosf>,
           f.variant ? INFINITY : kLargestAngle);
}

void ExpandTan(const Formula& f) {
  f.Priced({{Op::kMul, 16}, {Op::kMuls, 15}, {Op::kCast, 1}, {Op::kDiv, 1}}, InFloat<tanf>, kLargestAngle);
}

void ExpandAsin(const Formula& f) {
  f.Priced({{Op::kMul, 22}, {Op::kMuls, 27}, {Op::kCast, 2}, {Op::kSqrt, 1}, {Op::kDiv, 1}}, InFloat<asinf>,
           1);
}

void ExpandAcos(const Formula& f) {
  f.Priced({{Op::kMul, 22}, {Op::kMuls, 29}, {Op::kCast, 2}, {Op::kSqrt, 1}, {Op::kDiv, 1}}, InFloat<acosf>,
           1);
}

void ExpandAtan(const Formula& f) {
  f.Priced({{Op::kMul, 30}, {Op::kMuls, 38}, {Op::kAbs, 5}, {Op::kDiv, 4}},
           f.variant ? Formula::Value(InFloat<atanf>) : &ClampedAtan);
}

// Subtracting ln 2 before exp halves the result, and keeps it from overflowing early.
void ExpandSinh(const Formula& f) {
  const Tile falling = f.temporaries[0];
  f(Op::kMuls, falling, f.a, -1);
  f(Op::kAdds, falling, falling, -M_LN2);
  f(Op::kExp, falling, falling);
  f(Op::kAdds, f.y, f.a, -M_LN2);
  f(Op::kExp, f.y, f.y);
  f(Op::kSub, f.y, f.y, falling);
}

void ExpandCosh(const Formula& f) {
  const Tile falling = f.temporaries[0];
  f(Op::kAdds, f.y, f.a, -M_LN2);
  f(Op::kExp, f.y, f.y);
  f(Op::kDuplicate, falling, 0.25);
  f(Op::kDiv, falling, falling, f.y);
  f(Op::kAdd, f.y, f.y, falling);
}

// (e - 1) / (e + 1) for e = exp(2x), which loses relative accuracy near 0. Beyond 8.8 a float's tanh is 1.
void ExpandTanh(const Formula& f) {
  if (f.variant)
    return f.Priced({{Op::kMul, 12}, {Op::kExp, 1}, {Op::kDiv, 1}, {Op::kSelect, 2}}, InFloat<tanhf>);
  const Tile e = f.temporaries[0];
  f(Op::kMins, e, f.a, 8.8);
  f(Op::kMaxs, e, e, -8.8);
  f(Op::kMuls, e, e, 2);
  f(Op::kExp, e, e);
  f(Op::kAdds, f.y, e, -1);
  f(Op::kAdds, e, e, 1);
  f(Op::kDiv, f.y, f.y, e);
}

void ExpandAsinh(const Formula& f) {
  f.Priced({{Op::kMul, 5}, {Op::kMuls, 3}, {Op::kAbs, 2}, {Op::kSqrt, 1}, {Op::kLn, 1}, {Op::kDiv, 1}},
           InFloat<asinhf>);
}

// The device multiplies by sum / sum, so an infinite sum gives NaN.
void ExpandAcosh(const Formula& f) {
  const Tile sum = f.temporaries[0];
  f(Op::kMul, sum, f.a, f.a);
  f(Op::kAdds, sum, sum, -1);
  f(Op::kSqrt, sum, sum);
  f(Op::kAdd, sum, sum, f.a);
  f(Op::kDiv, f.y, sum, sum);
  f(Op::kMul, sum, sum, f.y);
  f(Op::kLn, f.y, sum);
}

void ExpandAtanh(const Formula& f) {
  const Tile numerator = f.temporaries[0];
  f(Op::kAdds, numerator, f.a, 1);
  f(Op::kMuls, f.y, f.a, -1);
  f(Op::kAdds, f.y, f.y, 1);
  f(Op::kDiv, f.y, numerator, f.y);
  f(Op::kLn, f.y, f.y);
  f(Op::kMuls, f.y, f.y, 0.5);
}

// ---- Special functions

void ExpandErf(const Formula& f) {
  f.Priced({{Op::kMul, 10}, {Op::kMuls, 13}, {Op::kDiv, 1}}, InFloat<erff>);
}

void ExpandErfc(const Formula& f) {
  f.Priced({{Op::kMul, 15}, {Op::kMuls, 21}, {Op::kAbs, 1}, {Op::kExp, 1}, {Op::kDiv, 2}}, InFloat<erfcf>);
}

void ExpandLgamma(const Formula& f) {
  f.Priced(
      {{Op::kMul, 62}, {Op::kMuls, 39}, {Op::kLn, 11}, {Op::kDiv, 4}, {Op::kCompare, 6}, {Op::kSelect, 3}},
      [](Number a, Number, Number) -> Number {
        int sign;
        return lgammaf_r(a, &sign);
      });
}

// ---- Activations

void ExpandSigmoid(const Formula& f) {
  f(Op::kMuls, f.y, f.a, -1);
  f(Op::kDuplicate, f.temporaries[0], 1);
  OverOnePlusExp(f, f.temporaries[0]);
}

void ExpandSilu(const Formula& f) {
  f(Op::kMuls, f.y, f.a, -1);
  OverOnePlusExp(f, f.a);
}

void ExpandSwish(const Formula& f) {
  f(Op::kMuls, f.y, f.a, -NumberOf(f.b));
  OverOnePlusExp(f, f.a);
}

// x sigmoid(z) with z = sqrt(8 / pi) (x + 0.044715 x^3), as x exp(min(z, 0)) / (1 + exp(-|z|)), which cannot
// overflow.
void ExpandGelu(const Formula& f) {
  const Tile z = f.temporaries[0], decay = f.temporaries[1];
  f(Op::kMul, z, f.a, f.a);
  f(Op::kMul, z, z, f.a);
  f(Op::kMuls, z, z, 0.044715);
  f(Op::kAdd, z, z, f.a);
  f(Op::kMuls, z, z, std::sqrt(8 / M_PI));
  f(Op::kMins, decay, z, 0);
  f(Op::kExp, decay, decay);
  f(Op::kAbs, z, z);
  f(Op::kMuls, z, z, -1);
  f(Op::kExp, z, z);
  f(Op::kAdds, z, z, 1);
  GeluDivide(f, z, f.a, z);
  f(Op::kMul, f.y, z, decay);
}

// x sigmoid(1.702 x)
void ExpandFasterGelu(const Formula& f) {
  const Tile denominator = f.temporaries[0];
  f(Op::kMuls, denominator, f.a, -1.702);
  f(Op::kExp, denominator, denominator);
  f(Op::kAdds, denominator, denominator, 1);
  GeluDivide(f, f.y, f.a, denominator);
}

// x (1/2 + sign(x) p), where the parabola p = 1/2 - 0.1444 (min(|x| / sqrt 2, 1.769) - 1.769)^2 stands for
// erf / 2.
void ExpandFasterGeluV2(const Formula& f) {
  const Tile p = f.temporaries[0], sign = f.temporaries[1], size = f.temporaries[2];
  f(Op::kMuls, p, f.a, 0.7071);
  f(Op::kAbs, p, p);
  f(Op::kMins, p, p, 1.769);
  f(Op::kAdds, p, p, -1.769);
  f(Op::kMul, p, p, p);
  f(Op::kMuls, p, p, -0.1444);
  f(Op::kAdds, p, p, 0.5);
  f(Op::kAdds, sign, f.a, 1e-12);
  f(Op::kAbs, size, sign);
  GeluDivide(f, sign, sign, size);
  f(Op::kMul, p, p, sign);
  f(Op::kAdds, p, p, 0.5);
  f(Op::kMul, f.y, f.a, p);
}

void ExpandSwiGLU(const Formula& f) {
  f(Op::kMuls, f.y, f.b, -NumberOf(f.c));
  OverOnePlusExp(f, f.b);
  f(Op::kMul, f.y, f.y, f.a);
}

// a times the Gelu of b.
void ExpandGeGLU(const Formula& f) {
  constexpr double kCubic = 0.044715;
  f(Op::kMul, f.y, f.b, f.b);
  f(Op::kAdds, f.y, f.y, 1 / kCubic);
  f(Op::kMul, f.y, f.y, f.b);
  f(Op::kMuls, f.y, f.y, -kCubic * std::sqrt(8 / M_PI));
  OverOnePlusExp(f, f.b);
  f(Op::kMul, f.y, f.y, f.a);
}

void ExpandReGlu(const Formula& f) {
  f(Op::kMaxs, f.y, f.b, 0);
  f(Op::kMul, f.y, f.y, f.a);
}

// ---- The 950's own

#define VALUE(expression)                                                                         \
  []([[maybe_unused]] Number a, [[maybe_unused]] Number b, [[maybe_unused]] Number c) -> Number { \
    return expression;                                                                            \
  }

void ExpandRint(const Formula& f) { f.Priced({{Op::kCast, 1}}, VALUE(std::rint(a))); }
void ExpandHypot(const Formula& f) { f.Priced({{Op::kMul, 8}, {Op::kSqrt, 1}}, VALUE(std::hypot(a, b))); }
void ExpandFma(const Formula& f) { f.Priced({{Op::kMulAddDst, 1}}, VALUE(std::fma(a, b, c))); }
void ExpandClamp(const Formula& f) { f.Priced({{Op::kMax, 2}}, VALUE(std::min(std::max(a, b), c))); }
void ExpandWhere(const Formula& f) { f.Priced({{Op::kSelect, 2}}, VALUE(c != 0 ? a : b)); }
void ExpandIsFinite(const Formula& f) { f.Priced({{Op::kSelect, 2}}, VALUE(std::isfinite(a))); }
void ExpandIsInf(const Formula& f) { f.Priced({{Op::kSelect, 2}}, VALUE(std::isinf(a))); }
void ExpandIsNan(const Formula& f) { f.Priced({{Op::kSelect, 2}}, VALUE(std::isnan(a))); }
void ExpandLogicalNot(const Formula& f) { f.Priced({{Op::kSelect, 2}}, VALUE(a == 0)); }
void ExpandLogicalAnd(const Formula& f) { f.Priced({{Op::kSelect, 3}}, VALUE(a != 0 && b != 0)); }
void ExpandLogicalOr(const Formula& f) { f.Priced({{Op::kSelect, 3}}, VALUE(a != 0 || b != 0)); }
void ExpandLogicalXor(const Formula& f) { f.Priced({{Op::kSelect, 3}}, VALUE((a != 0) != (b != 0))); }
void ExpandBitwiseNot(const Formula& f) { f(Op::kNot, f.y, f.a); }
void ExpandBitwiseAnd(const Formula& f) { f(Op::kAnd, f.y, f.a, f.b); }
void ExpandBitwiseOr(const Formula& f) { f(Op::kOr, f.y, f.a, f.b); }
void ExpandBitwiseXor(const Formula& f) { f.Priced({{Op::kOr, 1}}, VALUE(WrappedBits(a) ^ WrappedBits(b))); }

#undef VALUE

}  // namespace cannery::sim
