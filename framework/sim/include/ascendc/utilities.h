// AscendCUtils, NumericLimits and the helpers that AscendC's own sources share with kernels.
#pragma once

#include "arithmetic.h"

namespace AscendC {

class AscendCUtils {
 public:
  static int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
  static int32_t GetC0Size() { return ONE_BLK_SIZE; }
  static int32_t GetC0Count(int32_t element_bytes) { return ONE_BLK_SIZE / element_bytes; }
  static int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }
  static int64_t GetRsvdCnt() { return sim::KeptLanes(); }
  static void SetOverflow(uint64_t keeps_infinities) {
    sim::WriteControl(sim::kKeepsInfinities, keeps_infinities == 1 ? sim::kKeepsInfinities : 0);
  }

  template <typename T, bool kSetMask = true>
  static void SetMask(uint64_t high, uint64_t low) {
    if (kSetMask) sim::SetMaskBits(high, low);
  }

  // Unlike SetVectorMask, it takes more lanes than a repeat has to mean all of them.
  template <typename T, bool kSetMask = true>
  static void SetMask(int32_t lanes) {
    if (kSetMask) sim::SetMaskLanes(lanes < FULL_MASK_LEN ? lanes : FULL_MASK_LEN, 1);
  }

  template <bool kSetMask = true>
  static void ResetMask() {
    if (kSetMask) AscendC::ResetMask();
  }

  template <typename T>
  static void SetMaskCount() {
    AscendC::SetMaskCount();
  }

  template <typename T>
  static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
};

template <typename T>
uint64_t GetScalarBitcodeValue(T value) {
  return sim::BitsOf(value);
}

template <typename T, typename U>
U GetScalarBitcodeValue(T value) {
  return sim::FromBits<U>(sim::BitsOf(value));
}

// Each limit is a value, or fills a tensor.
#define CANNERY_SIM_LIMIT(Name, of_integer, of_float, of_half, of_bfloat16)                         \
  static constexpr T Name() {                                                                       \
    if constexpr (std::is_integral_v<T>)                                                            \
      return of_integer;                                                                            \
    else                                                                                            \
      return std::is_same_v<T, float> ? of_float : std::is_same_v<T, half> ? of_half : of_bfloat16; \
  }                                                                                                 \
  static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

template <typename T>
struct NumericLimits {
  CANNERY_SIM_LIMIT(Max, static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + std::is_signed_v<T>)),
                    __FLT_MAX__, 65504.0f, 0x1.fep127f)
  CANNERY_SIM_LIMIT(Lowest, static_cast<T>(~Max()), -__FLT_MAX__, -65504.0f, -0x1.fep127f)
  CANNERY_SIM_LIMIT(Min, Lowest(), 0x1p-126f, 0x1p-14f, 0x1p-126f)
  CANNERY_SIM_LIMIT(DeNormMin, 0, 0x1p-149f, 0x1p-24f, 0x1p-133f)
  CANNERY_SIM_LIMIT(Infinity, 0, __builtin_inff(), __builtin_inff(), __builtin_inff())
  CANNERY_SIM_LIMIT(NegativeInfinity, 0, -__builtin_inff(), -__builtin_inff(), -__builtin_inff())
  CANNERY_SIM_LIMIT(QuietNaN, 0, __builtin_nanf(""), __builtin_nanf(""), __builtin_nanf(""))
};

#undef CANNERY_SIM_LIMIT

}  // namespace AscendC
