// The control register, which says what an overflow gives.
#pragma once

#include "tensor.h"

namespace cannery::sim {

template <int kFirst, int kLast>
constexpr uint64_t ControlMask() {
  constexpr uint64_t kOn950 = 0b11111 << 6 | 1ul << 45 | kKeepsInfinities | 1ul << 50 | kSaturatesIntegers |
                              kCastsWrap | kIsGlobalMode;
  constexpr uint64_t kMask = ~uint64_t{0} >> (63 - (kLast - kFirst)) << kFirst;
  static_assert((kMask & ~(kIs950    ? kOn950
                           : kIs310p ? 0
                                     : kKeepsInfinities)) == 0,
                "this chip has no such bits of CTRL");
  return kMask;
}

}  // namespace cannery::sim

namespace AscendC {

template <int8_t kFirst, int8_t kLast>
void SetCtrlSpr(int64_t value) {
  sim::WriteControl(sim::ControlMask<kFirst, kLast>(), static_cast<uint64_t>(value) << kFirst);
}

template <int8_t kFirst, int8_t kLast>
int64_t GetCtrlSpr() {
  return (sim::ReadControl() & sim::ControlMask<kFirst, kLast>()) >> kFirst;
}

template <int8_t kFirst, int8_t kLast>
void ResetCtrlSpr() {
  static_assert(sim::kIs950 && kFirst <= kLast, "this chip has no ResetCtrlSpr");
  sim::WriteControl(sim::ControlMask<kFirst, kLast>(), sim::kIsGlobalMode);
}

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

template <SaturationMode kMode>
constexpr uint64_t kSimSaturationBit = uint64_t{1} << (kMode == SaturationMode::FLOAT    ? 48
                                                       : kMode == SaturationMode::FLOAT8 ? 50
                                                       : kMode == SaturationMode::INT    ? 53
                                                                                         : 59);

// Only for integers does a set bit mean saturation.
template <SaturationMode kMode>
void SetSaturationFlag(bool saturates) {
  sim::WriteControl(kSimSaturationBit<kMode>, saturates == (kMode == SaturationMode::INT) ? ~uint64_t{0} : 0);
}

template <SaturationMode kMode>
bool GetSaturationFlag() {
  return ((sim::ReadControl() & kSimSaturationBit<kMode>) != 0) == (kMode == SaturationMode::INT);
}

}  // namespace AscendC
