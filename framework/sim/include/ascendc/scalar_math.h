// The scalar functions that the device compiler and AscendC offer without any header.
#pragma once

#include "tensor.h"

// min and max are single instructions on the device, so their branches must not be counted as scalar work.
template <typename T>
CANNERY_SIM_CALL T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
CANNERY_SIM_CALL T max(T a, T b) {
  return a < b ? b : a;
}

// As templates, these give way to those of <cmath> and <cstdlib> in a file that also has host code.
template <typename = void>
inline float abs(float value) {
  return __builtin_fabsf(value);
}
template <typename = void>
inline int32_t abs(int32_t value) {
  return __builtin_abs(value);
}
template <typename = void>
inline int64_t abs(int64_t value) {
  return __builtin_labs(value);
}
template <typename = void>
inline float sqrt(float value) {
  return cannery::sim::SquareRoot(value);
}

namespace AscendC {

constexpr float PI = 3.14159265f;

constexpr uint32_t DivCeil(uint32_t total, uint32_t step) { return (total + step - 1) / step; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t step) { return step * DivCeil(value, step); }
constexpr uint32_t ConstCeil(uint32_t total, uint32_t step) { return DivCeil(total, step); }
constexpr int32_t CeilDivision(int32_t total, int32_t step) {
  return step == 0 ? 0 : (total + step - 1) / step;
}
inline uint32_t Ceil(uint32_t total, uint32_t step) { return DivCeil(total, step); }

namespace Std {
using ::abs, ::sqrt;
}

}  // namespace AscendC
