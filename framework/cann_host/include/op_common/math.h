// CANN's integer helpers for tiling. None of them divides by zero.
#pragma once

#include "register/op_def_registry.h"

#define OPBASE_API

namespace Ops {
namespace Base {

template <class T>
using IfInteger = typename std::enable_if<std::is_integral<T>::value, T>::type;

template <class T>
IfInteger<T> FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
IfInteger<T> CeilDiv(T value, T divisor) {
  const bool rounds_up = divisor != 0 && value % divisor != 0 && (value > 0) == (divisor > 0);
  return FloorDiv(value, divisor) + rounds_up;
}

template <class T>
IfInteger<T> FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <class T>
IfInteger<T> CeilAlign(T value, T unit) {
  T aligned;
  return ge::MulOverflow(CeilDiv(value, unit), unit, aligned) ? std::numeric_limits<T>::max() : aligned;
}

template <class T>
typename std::enable_if<std::is_floating_point<T>::value, bool>::type IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

inline uint64_t LastPow2(uint64_t value) { return uint64_t(1) << (63 - __builtin_clzll(value | 1)); }

struct SplitResult {
  int32_t splitCount = 0;
  int64_t splitFactor = 0, splitTailFactor = 0;
};

inline bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& split) {
  if (length <= 0 || parts <= 0) return false;
  split.splitFactor = CeilDiv<int64_t>(length, parts);
  split.splitCount = static_cast<int32_t>(CeilDiv(length, split.splitFactor));
  split.splitTailFactor = length - (split.splitCount - 1) * split.splitFactor;
  return true;
}

}  // namespace Base
}  // namespace Ops
