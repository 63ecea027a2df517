// Cast, and the pairs of types and rounding modes that each chip has.
#pragma once

#include "operands.h"

namespace cannery::sim {

// Bit sets over Rounding.
constexpr uint32_t kPlain = 0b1, kRounded = 0b111110, kToOdd = 0b1000000, kOnlyNearest = 0b10;
constexpr uint32_t kModeIgnored = kPlain | kRounded | kToOdd;

struct CastRule {
  TypeSet from, to;
  uint32_t on_310p, on_910, on_950;
};

constexpr CastRule kCastRules[] = {
    {kTypes<int4b_t>, kTypes<half>, 0, kPlain, kPlain},
    {kTypes<int4b_t>, kTypes<int16_t, bfloat16_t>, 0, 0, kPlain},
    {kTypes<int16_t>, kTypes<int4b_t>, 0, 0, kPlain},
    {kTypes<half>, kTypes<int4b_t>, kPlain, kPlain | kRounded, kRounded},
    {kTypes<int32_t>, kTypes<half>, kModeIgnored, kModeIgnored, kModeIgnored},  // times SetDeqScale's scale
    {kIntegers8, kTypes<half>, kPlain, kPlain, kPlain},
    {kTypes<int8_t>, kTypes<int16_t, int32_t>, 0, 0, kPlain},
    {kTypes<uint8_t>, kTypes<uint16_t, uint32_t>, 0, 0, kPlain},
    {kTypes<int16_t>, kTypes<half>, kPlain, kPlain | kRounded, kRounded},
    {kTypes<int16_t>, kTypes<float>, 0, kPlain, kPlain},
    {kTypes<int16_t>, kTypes<uint8_t> | kIntegers32, 0, 0, kPlain},
    {kTypes<uint16_t>, kTypes<uint8_t, uint32_t>, 0, 0, kPlain},
    {kTypes<half>, kIntegers8, (kPlain | kRounded) & ~kOnlyNearest, kPlain | kRounded, kRounded},
    {kTypes<half>, kTypes<int16_t>, kOnlyNearest, kRounded, kRounded},
    {kTypes<half>, kTypes<int32_t>, kRounded, kRounded, kRounded},
    {kTypes<half>, kTypes<float>, kPlain, kPlain, kPlain},
    {kTypes<half>, kBfloat16, 0, 0, kRounded},
    {kBfloat16, kTypes<half>, 0, 0, kRounded},
    {kBfloat16, kTypes<int32_t>, 0, kRounded, kRounded},
    {kBfloat16, kTypes<float>, 0, kPlain, kPlain},
    {kTypes<int32_t>, kTypes<int16_t>, kPlain, kPlain, kPlain},
    {kTypes<int32_t>, kTypes<float>, kPlain, kPlain | kRounded, kRounded},
    {kTypes<int32_t>, kTypes<int64_t>, 0, kPlain, kPlain},
    {kIntegers32, kTypes<uint8_t> | kIntegers16, 0, 0, kPlain},
    {kTypes<float>, kTypes<half>, kPlain | kToOdd, kPlain | kRounded | kToOdd, kPlain | kRounded | kToOdd},
    {kTypes<float>, kTypes<int32_t>, kRounded, kRounded, kRounded},
    {kTypes<float>, kTypes<int16_t, int64_t, bfloat16_t, float>, 0, kRounded, kRounded},
    {kTypes<int64_t>, kTypes<int32_t>, 0, kPlain, kPlain},
    {kTypes<int64_t>, kTypes<float>, 0, kRounded, kRounded},
};

template <typename To, typename From>
constexpr uint32_t AllowedRoundings() {
  for (const CastRule& rule : kCastRules) {
    if ((rule.from & kTypes<From>) && (rule.to & kTypes<To>))
      return OnThisChip({rule.on_310p, rule.on_910, rule.on_950});
  }
  return 0;
}

template <typename To, typename From>
struct CastOf {
  static constexpr uint32_t kRoundings = AllowedRoundings<To, From>();
  static constexpr size_t kLaneBytes = sizeof(To) > sizeof(From) ? sizeof(To) : sizeof(From);
  static_assert(kRoundings != 0, "this chip has no Cast between these element types");
};

}  // namespace cannery::sim

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};

template <typename T, typename U>
CANNERY_SIM_CALL void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
                           uint32_t count) {
  sim::Convert({"Cast", sim::Op::kCast, sim::Count(count), sim::Tensor(dst), sim::Tensor(src)},
               static_cast<sim::Rounding>(mode), sim::CastOf<T, U>::kRoundings);
}

template <typename T, typename U, bool kSetMask = true>
CANNERY_SIM_CALL void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode,
                           sim::Mask mask, int64_t repeats, const UnaryRepeatParams& strides) {
  sim::Convert({"Cast", sim::Op::kCast, mask.Over<sim::CastOf<T, U>::kLaneBytes, kSetMask>(repeats),
                CANNERY_SIM_DST, CANNERY_SIM_SRC},
               static_cast<sim::Rounding>(mode), sim::CastOf<T, U>::kRoundings);
}

inline void SetDeqScale(half scale) { sim::SetDequantisationScale(scale); }

}  // namespace AscendC
