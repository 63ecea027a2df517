// The rules of rule.h on the vector unit. Its division can be 1 ulp off, so neither divides: each estimates
// the nearest edge by a product, and finds the value's side of that edge in exact arithmetic.
#pragma once

#include "../common/float_range.h"
#include "core.h"
#include "rule.h"

namespace cannery::histc {

// A key stands for a bin: as a float it is kFirstKeyValue + bin, and its bits are kFirstKey + bin. So one
// float addition rounds to a key, and keys sort as floats and subtract as integers.
constexpr float kFirstKeyValue = kRounder<float>;
constexpr int32_t kFirstKey = kRounderBits;
constexpr int32_t kSkippedKey = kFirstKey - 1;
constexpr float kSkippedKeyValue = kFirstKeyValue - 1.0f;

// Sets Scratch::in_range where low <= value <= high.
__aicore__ inline void MarkInRange(const Scratch& scratch, const Tile<float>& values, float low, float high,
                                   uint32_t count) {
  const uint32_t lanes = RoundUp(count, kRepeatLanes);
  const auto both = As<uint16_t>(scratch.in_range);
  AscendC::CompareScalar(scratch.in_range, values, low, AscendC::CMPMODE::GE, lanes);
  AscendC::CompareScalar(scratch.spare_mask, values, high, AscendC::CMPMODE::LE, lanes);
  AscendC::And(both, both, As<uint16_t>(scratch.spare_mask), lanes / 16);
}

// Both rules write `keys`, in which the top edge still has a bin of its own, and set Scratch::in_range. They
// overwrite Scratch::work, and also Scratch::keys once they have read the values, which may lie there.
class VectorRealRule {
 public:
  __aicore__ inline explicit VectorRealRule(const RealRule<float>& rule) : rule_(rule) {
    if (Applies()) floor_ = ExactFloor(rule.width, rule.bins);
  }

  __aicore__ inline bool Applies() const { return rule_.usable && rule_.bins <= ExactFloor::kMaxQuotient; }

  __aicore__ inline void Apply(const Scratch& scratch, const Words& keys, const Tile<float>& values,
                               uint32_t count) const {
    const WorkTiles<float> work(scratch);
    const Tile<float> numerator = work.even, edge = work.odd, below = As<float>(scratch.keys);
    MarkInRange(scratch, values, rule_.low, rule_.high, count);
    if (rule_.scale != 1.0f) AscendC::Muls(numerator, values, rule_.scale, count);
    AscendC::Adds(numerator, rule_.scale != 1.0f ? numerator : values, -rule_.origin, count);
    AscendC::Muls(numerator, numerator, static_cast<float>(rule_.bins), count);

    floor_.Apply(keys, numerator, edge, below, count);
  }

 private:
  const RealRule<float>& rule_;
  ExactFloor floor_;
};

class VectorWholeRule {
 public:
  __aicore__ inline explicit VectorWholeRule(const WholeRule& rule) : rule_(rule) {}

  __aicore__ inline bool Applies() const {
    return rule_.bins <= kMaxBins && rule_.width <= kWidest && rule_.low <= INT32_MAX &&
           rule_.high >= INT32_MIN;
  }

  __aicore__ inline void Apply(const Scratch& scratch, const Words& keys, const Words& values,
                               uint32_t count) const {
    const int64_t low = rule_.low > INT32_MIN ? rule_.low : INT32_MIN;
    const int64_t high = rule_.high < INT32_MAX ? rule_.high : INT32_MAX;
    // Measured from the middle, even the whole range of int32 fits int32.
    const int64_t middle = low + (high - low + 1) / 2;
    const uint64_t middle_offset = static_cast<uint64_t>(middle) - rule_.origin;

    // Compare cannot order integers, so a value is in range if clamping does not move it.
    const WorkTiles<int32_t> work(scratch);
    const Words clamped = keys, moved = work.even;
    AscendC::Mins(clamped, values, static_cast<int32_t>(high), count);
    AscendC::Maxs(clamped, clamped, static_cast<int32_t>(low), count);
    AscendC::Sub(moved, clamped, values, count);
    AscendC::Cast(As<float>(work.odd), moved, kIntegerToFloat, count);
    AscendC::CompareScalar(scratch.in_range, As<float>(work.odd), 0.0f, AscendC::CMPMODE::EQ,
                           RoundUp(count, kRepeatLanes));
    const Words offset = work.even, lower_keys = scratch.keys;
    AscendC::Adds(offset, clamped, Wrapped(0 - static_cast<uint64_t>(middle)), count);

    // `keys` and `lower_keys` are the floors of the estimate plus and minus a quarter of a bin. They differ
    // only next to an edge.
    const float ratio =
        static_cast<float>(rule_.bins) / static_cast<float>(static_cast<int64_t>(rule_.width));
    const float middle_position = static_cast<float>(static_cast<int64_t>(middle_offset)) * ratio;
    const auto position = As<float>(work.odd);
    AscendC::Cast(position, offset, kIntegerToFloat, count);
    AscendC::Muls(position, position, ratio, count);
    AscendC::Adds(As<float>(keys), position, middle_position - 0.25f, count);
    AscendC::Adds(As<float>(lower_keys), position, middle_position - 0.75f, count);
    AscendC::Adds(As<float>(keys), As<float>(keys), kFirstKeyValue, count);
    AscendC::Adds(As<float>(lower_keys), As<float>(lower_keys), kFirstKeyValue, count);

    // Next to an edge the remainder is under half the width, so arithmetic modulo 2^32 finds its sign.
    const Words remainder = offset, edge_offset = work.odd;
    AscendC::Muls(remainder, offset, rule_.bins, count);
    AscendC::Muls(edge_offset, keys, Wrapped(rule_.width), count);
    AscendC::Adds(remainder, remainder, Wrapped(middle_offset * rule_.bins + rule_.width * kFirstKey), count);
    AscendC::Sub(remainder, remainder, edge_offset, count);
    StepDownWhereNegative(keys, remainder, count);
    AscendC::Max(keys, keys, lower_keys, count);
  }

 private:
  static constexpr int32_t kMaxBins = 1 << 18;  // Up to here the estimate is within 1/8 of a bin.
  static constexpr uint64_t kWidest = uint64_t{1} << 32;

  __aicore__ inline static int32_t Wrapped(uint64_t value) {
    return static_cast<int32_t>(static_cast<uint32_t>(value));
  }

  const WholeRule& rule_;
};

}  // namespace cannery::histc
