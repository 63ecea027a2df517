// The floor of a float quotient, as a CPU computes it. The vector unit's division can be 1 ulp off, so this
// estimates the nearest whole number by a product, and finds the quotient's side of it in exact arithmetic.
// These calls rely on automatic sync.
#pragma once

#include "float_range.h"
#include "tile_types.h"

namespace cannery {

// signs = values < 0 ? -1 : 0. ascend310p has no shifts.
__aicore__ inline void SpreadSignBits(const Tile<int32_t>& signs, const Tile<int32_t>& values,
                                      uint32_t count) {
#if __NPU_ARCH__ == 2002
  AscendC::Mins(signs, values, 0, count);
  AscendC::Maxs(signs, signs, -1, count);
#else
  AscendC::ShiftRight(signs, values, 31, count);
#endif
}

// Subtracts 1 from each number whose remainder has its sign bit set. Overwrites the remainders.
__aicore__ inline void StepDownWhereNegative(const Tile<int32_t>& numbers, const Tile<int32_t>& remainders,
                                             uint32_t count) {
  SpreadSignBits(remainders, remainders, count);
  AscendC::Add(numbers, numbers, remainders, count);
}

class ExactFloor {
 public:
  static constexpr int32_t kMaxQuotient = 1 << 21;  // Up to here the estimate is within 3/8 of the quotient.

  __aicore__ inline ExactFloor() {}
  // For quotients from 0 to `largest`. Others come out below 0, or at `largest` or above, or as NaN.
  __aicore__ inline ExactFloor(float divisor, int32_t largest) : divisor_(divisor) {
    // Veltkamp's method splits the divisor into pieces so short that a whole quotient times a piece is exact.
    int32_t end = 2;
    while (end < largest) end *= 2;
    for (float rest = divisor; rest != 0.0f; rest -= pieces_[piece_count_++]) {
      const float spread = rest * static_cast<float>(end) + rest;
      pieces_[piece_count_] = spread - (spread - rest);
    }
  }

  // Each result is kRounder + floor(dividend / divisor) as a float, so its bits are kRounderBits + that
  // floor. Overwrites the other three tiles.
  __aicore__ inline void Apply(const Tile<int32_t>& results, const Tile<float>& dividend,
                               const Tile<float>& nearest, const Tile<float>& below, uint32_t count) const {
    AscendC::Muls(nearest, dividend, 1.0f / divisor_, count);
    AscendC::Adds(As<float>(results), nearest, kRounder<float>, count);
    AscendC::Adds(nearest, As<float>(results), -kRounder<float>, count);

    // The rounded quotient reaches `nearest` if the true one is within half the gap to the float below that:
    // if dividend - nearest * divisor + gap * divisor / 2 is not negative. Every product is exact, fused or
    // not.
    const auto &remainder = dividend, &gap = nearest;
    for (uint32_t i = 0; i < piece_count_; ++i) AscendC::Axpy(remainder, nearest, -pieces_[i], count);
    AscendC::Muls(below, nearest, 1.0f - kRoundoff<float>, count);
    AscendC::Sub(gap, nearest, below, count);
    AscendC::Axpy(remainder, gap, 0.5f * divisor_, count);
    StepDownWhereNegative(results, As<int32_t>(remainder), count);
  }

 private:
  static constexpr uint32_t kMaxPieces = 8;  // A piece has at least 3 bits.

  float divisor_ = 1.0f;
  float pieces_[kMaxPieces] = {};
  uint32_t piece_count_ = 0;
};

}  // namespace cannery
