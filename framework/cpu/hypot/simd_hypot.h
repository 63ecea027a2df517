// What op_kernel/formulas/hypot.h asks of SIMD lanes.
#pragma once

#include <limits>

#include "../common/simd_widen.h"

// After simd.h, which defines __aicore__.
#include "op_kernel/formulas/hypot.h"

namespace cannery {

// Squares of float16 values fit a float.
template <class T>
constexpr bool kHypotScales = !std::is_same_v<T, Float16>;

// Works on the exponent fields. With their two low bits dropped, neither result can be 0 or infinite.
template <class T, class Value>
CANNERY_INLINE void UnitScale(SimdLanes<T> v, Value& scale, Value& inverse, Value& larger, Value x, Value y) {
  using Integer = typename SimdLanes<T>::Integer;
  using Integers = typename SimdLanes<T>::Integers;
  constexpr Integer kOneBinade = Integer{1} << (std::numeric_limits<T>::digits - 1);
  constexpr Integer kHighExponentBits = (2 * kLargestExponent<T> - 2) * kOneBinade;
  v.Max(larger, reinterpret_cast<Value>(reinterpret_cast<Integers>(x) & kHighExponentBits),
        reinterpret_cast<Value>(reinterpret_cast<Integers>(y) & kHighExponentBits));
  inverse = reinterpret_cast<Value>(reinterpret_cast<Integers>(larger) + kOneBinade);
  scale = reinterpret_cast<Value>(kHighExponentBits + kOneBinade - reinterpret_cast<Integers>(larger));
}

template <class T, class Value>
CANNERY_INLINE void KeepInfinity(SimdLanes<T> v, Value& out, Value a, Value b) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  typename SimdLanes<T>::Mask a_infinite, b_infinite;
  v.EqualTo(a_infinite, a, kInfinity);
  v.EqualTo(b_infinite, b, kInfinity);
  v.Select(out, a_infinite | b_infinite, v.Broadcast(kInfinity), out);
}

}  // namespace cannery
