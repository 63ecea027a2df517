// The two 16-bit floating-point formats, as bit patterns. Narrowing rounds to nearest even.
#pragma once

#include <stdint.h>

#define CANNERY_SIM_INLINE __attribute__((always_inline)) constexpr

namespace cannery::sim {

#if __has_builtin(__builtin_bit_cast)
CANNERY_SIM_INLINE uint32_t FloatBits(float value) { return __builtin_bit_cast(uint32_t, value); }
CANNERY_SIM_INLINE float FloatFromBits(uint32_t bits) { return __builtin_bit_cast(float, bits); }
#else
// g++ 10 cannot copy bytes in a constant expression, so there it takes the number apart.
CANNERY_SIM_INLINE uint32_t FloatBits(float value) {
  uint32_t bits = 0;
  if (!__builtin_is_constant_evaluated()) return __builtin_memcpy(&bits, &value, sizeof(bits)), bits;
  const uint32_t sign = __builtin_signbit(value) ? 0x80000000u : 0;
  if (!__builtin_isfinite(value)) return sign | (__builtin_isnan(value) ? 0x7fc00000u : 0x7f800000u);
  const float size = __builtin_fabsf(value);
  const int exponent = size < 0x1p-126f ? -126 : __builtin_ilogbf(size);
  return sign | (((exponent + 126) << 23) + static_cast<uint32_t>(__builtin_ldexpf(size, 23 - exponent)));
}

CANNERY_SIM_INLINE float FloatFromBits(uint32_t bits) {
  float value = 0;
  if (!__builtin_is_constant_evaluated()) return __builtin_memcpy(&value, &bits, sizeof(bits)), value;
  const int32_t exponent = (bits >> 23) & 0xff, fraction = bits & 0x7fffff;
  value = exponent == 0xff ? (fraction ? __builtin_nanf("") : __builtin_inff())
          : exponent == 0  ? __builtin_ldexpf(fraction, -149)
                           : __builtin_ldexpf(fraction | 0x800000, exponent - 150);
  return bits >> 31 ? -value : value;
}
#endif

struct HalfFormat {
  static CANNERY_SIM_INLINE float Widen(uint16_t bits) {
    const uint32_t sign = (bits & 0x8000u) << 16, rest = bits & 0x7fffu;
    const uint32_t subnormal = FloatBits(static_cast<float>(static_cast<int32_t>(rest)) * 0x1p-24f);
    const uint32_t rebiased = (rest << 13) + ((rest >= 0x7c00u ? 224u : 112u) << 23);
    return FloatFromBits(sign | (rest < 0x400u ? subnormal : rebiased));
  }

  static CANNERY_SIM_INLINE uint16_t Narrow(float value) {
    const uint32_t sign = (FloatBits(value) >> 16) & 0x8000u, rest = FloatBits(value) & 0x7fffffffu;
    if (rest >= FloatBits(65536.0f)) return sign | (rest > 0x7f800000u ? 0x7e00u : 0x7c00u);
    // Floats near 0.5 are spaced as subnormal halves are, so the addition does the rounding.
    if (rest < FloatBits(0x1p-14f)) return sign | (FloatBits(FloatFromBits(rest) + 0.5f) - FloatBits(0.5f));
    return sign | ((rest - (112u << 23) + 0xfffu + ((rest >> 13) & 1)) >> 13);
  }
};

struct Bfloat16Format {
  static CANNERY_SIM_INLINE float Widen(uint16_t bits) { return FloatFromBits(uint32_t{bits} << 16); }

  static CANNERY_SIM_INLINE uint16_t Narrow(float value) {
    const uint32_t bits = FloatBits(value);
    if ((bits & 0x7fffffffu) > 0x7f800000u) return (bits >> 16) | 0x40u;
    return (bits + 0x7fffu + ((bits >> 16) & 1)) >> 16;
  }
};

}  // namespace cannery::sim
