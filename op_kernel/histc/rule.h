// Which bin a value belongs to, one value at a time. The kernel and the CPU backend share this file.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../common/float_range.h"

namespace cannery::histc {

template <class Real>
__aicore__ inline bool IsFinite(Real value) {
  return value - value == Real{0};
}

// One end of the range. It is `whole` if is_whole, and `real` otherwise.
template <class Real>
struct Bound {
  bool is_whole;
  int64_t whole;
  Real real;

  __aicore__ inline static Bound Of(int64_t value) { return {true, value, Real{0}}; }

  __aicore__ inline static Bound Of(Real value) {
    constexpr Real kInt64End = 0x1p63f;
    const bool fits = value >= -kInt64End && value < kInt64End;
    const int64_t whole = fits ? static_cast<int64_t>(value) : 0;
    return {fits && static_cast<Real>(whole) == value, whole, value};
  }

  template <class To>
  __aicore__ inline To Rounded() const {
    return is_whole ? static_cast<To>(whole) : static_cast<To>(real);
  }
};

template <class Real>
struct Range {
  Bound<Real> low, high;
};

// The minimum and the maximum of some values. If one of them is NaN, `min` is NaN.
template <class Value>
struct Extremes {
  Value min, max;

  __aicore__ inline void Include(Value low, Value high) {
    if (low < min || low != low) min = low;
    if (high > max) max = high;
  }

  template <class Real>
  __aicore__ inline Range<Real> AsRange() const {
    using Exact = std::conditional_t<std::is_integral_v<Value>, int64_t, Real>;
    return {Bound<Real>::Of(Exact{min}), Bound<Real>::Of(Exact{max})};
  }
};

// trunc(((x - low) * bins) / (high - low)), every step rounded to Real.
template <class Real>
struct RealRule {
  using Value = Real;

  bool usable;
  Real low, high;
  // A power of two that keeps every step clear of overflow and underflow. It changes no rounding.
  Real scale;
  Real origin, width;  // `low` and `high - low`, times the scale.
  int32_t bins;

  template <class Given>
  __aicore__ inline RealRule(const Range<Given>& range, int32_t bin_count)
      : RealRule(range.low.template Rounded<Real>(), range.high.template Rounded<Real>(), bin_count) {}

  __aicore__ inline RealRule(Real min, Real max, int32_t bin_count)
      : usable(IsFinite(min) && IsFinite(max) && min <= max),
        low(min == max ? Widened(min, Real{-1}) : min),
        high(min == max ? Widened(max, Real{1}) : max),
        scale(high - low > 0x1p40f ? 0x1p-64f : (high - low < 0x1p-40f ? 0x1p64f : 1.0f)),
        origin(low * scale),
        width(high * scale - origin),
        bins(bin_count) {}

  // For a Real or a SIMD register of them.
  template <class Lanes>
  __aicore__ inline Lanes Position(Lanes value) const {
    return ((value * scale - origin) * static_cast<Real>(bins)) / width;
  }

  // For a value in [low, high].
  __aicore__ inline int32_t Bin(Real value) const {
    const auto bin = static_cast<int32_t>(Position(value));
    return bin < bins ? bin : bins - 1;
  }

 private:
  // Moves `value` by 1 in `direction`, or to the next float if rounding would lose that 1. A value that would
  // become infinite stays where it is.
  __aicore__ inline static Real Widened(Real value, Real direction) {
    const Real over_half_a_gap = (value < 0 ? -value : value) * (kRoundoff<Real> * (1 + 2 * kRoundoff<Real>));
    const Real moved = value + direction * (over_half_a_gap > 1 ? over_half_a_gap : Real{1});
    return IsFinite(moved) ? moved : value;
  }
};

// floor((x - low) * bins / (high - low)) exactly. The product has up to 88 bits, so the quotient is estimated
// in quarters of a bin. Next to an edge the remainder is small, and its low 64 bits tell on which side x
// lies.
struct WholeRule {
  using Value = int64_t;

  bool usable;
  int64_t low, high;
  uint64_t origin, width;  // Modulo 2^64, since a range of zero width may grow past int64.
  int32_t bins;

  __aicore__ inline WholeRule(int64_t min, int64_t max, int32_t bin_count)
      : usable(min <= max),
        low(min == max && min > INT64_MIN ? min - 1 : min),
        high(min == max && max < INT64_MAX ? max + 1 : max),
        origin(static_cast<uint64_t>(min) - (min == max ? 1 : 0)),
        width(min == max ? 2 : static_cast<uint64_t>(max) - origin),
        bins(bin_count) {
    for (uint32_t bits = 32; bits > 0; bits /= 2) {
      if (width << leading_zeros_ >> (64 - bits) == 0) leading_zeros_ += bits;
    }
    quarters_per_step_ = static_cast<uint32_t>((static_cast<uint64_t>(bins) << (2 + kPoint)) / Steps(width));
  }

  // For a value in [low, high].
  __aicore__ inline int32_t Bin(int64_t value) const {
    const uint64_t offset = static_cast<uint64_t>(value) - origin;
    const uint64_t quarters = (Steps(offset) * quarters_per_step_ >> kPoint) + 1;
    const uint64_t remainder = offset * static_cast<uint64_t>(bins) - (quarters >> 2) * width;
    const uint64_t near_edge = ~quarters >> 1 & 1;
    const auto bin = static_cast<int32_t>((quarters >> 2) - (near_edge & remainder >> 63));
    return bin < bins ? bin : bins - 1;
  }

 private:
  static constexpr uint32_t kPoint = 36;  // The fraction bits of quarters_per_step_.

  // The 32 bits of `offset` that line up with the leading bits of the width.
  __aicore__ inline uint64_t Steps(uint64_t offset) const { return offset << leading_zeros_ >> 32; }

  uint32_t leading_zeros_ = 0;
  uint32_t quarters_per_step_ = 0;
};

// Whether integers need WholeRule. While bounds and products stay below 2^24, the float32 rule gives the same
// bins and is faster: only its quotient is rounded, and by less than any value's distance to an edge.
template <class Real>
__aicore__ inline bool NeedsWholeRule(const Range<Real>& range, int32_t bins) {
  const Bound<Real>&low = range.low, &high = range.high;
  constexpr int64_t kExactEnd = 1 << 24;
  if (!low.is_whole || !high.is_whole) return false;
  if (low.whole >= high.whole || low.whole <= -kExactEnd || high.whole >= kExactEnd) return true;
  return (high.whole - low.whole) * bins >= kExactEnd;
}

}  // namespace cannery::histc
