// One thread's histogram. Bins are computed a register at a time while the previous block's are counted, so
// the divider and the store unit work side by side.
#pragma once

#include <algorithm>
#include <vector>

#include "../common/simd.h"
// simd.h comes before any formula.
#include "op_kernel/histc/rule.h"

namespace cannery::histc {

constexpr int kGroup = 16;  // This many values are binned in one step.

// Values out of range go to bin `rule.bins`.
template <class Real>
CANNERY_INLINE void BinGroup(const RealRule<Real>& rule, const Real* values, int32_t* bins) {
  using Lanes = SimdLanes<Real>;
  for (int i = 0; i < kGroup; i += Lanes::kCount) {
    const auto value = Lanes::Load(values + i);
    typename Lanes::Mask from_low, to_high;
    typename Lanes::Value position;
    Lanes::LessEqual(from_low, Lanes::Broadcast(rule.low), value);
    Lanes::LessEqual(to_high, value, Lanes::Broadcast(rule.high));
    Lanes::Mins(position, rule.Position(value), static_cast<Real>(rule.bins - 1));
    Lanes::Select(position, from_low & to_high, position, Lanes::Broadcast(static_cast<Real>(rule.bins)));
    const auto bin = __builtin_convertvector(position, simd::Vector<int32_t, Lanes::kCount>);
    std::memcpy(bins + i, &bin, sizeof bin);
  }
}

CANNERY_INLINE void BinGroup(const WholeRule& rule, const int64_t* values, int32_t* bins) {
#pragma GCC unroll 1  // g++ vectorizes this only while it is a loop.
  for (int i = 0; i < kGroup; ++i) {
    const int32_t bin = rule.Bin(values[i]);
    const bool in_range = (values[i] >= rule.low) & (values[i] <= rule.high);
    bins[i] = in_range ? bin : rule.bins;
  }
}

template <class Rule>
void CountOneByOne(const Rule& rule, const typename Rule::Value* values, int64_t count, int32_t* counts,
                   int stride = 1) {
  for (int64_t i = 0; i < count; ++i) {
    if (values[i] >= rule.low && values[i] <= rule.high) ++counts[rule.Bin(values[i]) * stride];
  }
}

template <class Rule>
class Tally {
 public:
  static constexpr int kBlock = 256;

  explicit Tally(const Rule& rule) : rule_(rule) {
    while (copy_bits_ < 3 && (rule.bins << (copy_bits_ + 1)) <= kCachedCounters) ++copy_bits_;
    counters_.resize((rule.bins + size_t{1}) << copy_bits_);
  }

  void Add(const typename Rule::Value* values, int64_t count) {
    for (; count >= kBlock; values += kBlock, count -= kBlock)
      uniform_ ? Step<true>(values) : Step<false>(values);
    CountOneByOne(rule_, values, count, counters_.data(), 1 << copy_bits_);
  }

  void AddTo(int32_t* counts) {
    for (int i = 0; i < kBlock && !uniform_; ++i) ++counters_[pending_[i]];
    for (int32_t bin = 0; bin < rule_.bins; ++bin) {
      for (int copy = 0; copy < 1 << copy_bits_; ++copy) counts[bin] += counters_[(bin << copy_bits_) + copy];
    }
  }

 private:
  using Slots = simd::Vector<int32_t>;
  static constexpr int kLanes = simd::kLanes<int32_t>;
  static constexpr int kCachedCounters = 8192;
  static constexpr int kPrefetchBytes = 4096;

  // A block that falls into one bin is counted at once, and leaves nothing pending.
  template <bool kNothingPending>
  void Step(const typename Rule::Value* values) {
    const Rule rule = rule_;  // The stores below cannot alias a copy.
    const int copy_bits = copy_bits_;
    int32_t* const counters = counters_.data();
    int32_t lane_copies[kGroup];
    for (int i = 0; i < kGroup; ++i) lane_copies[i] = i & ((1 << copy_bits) - 1);
    Slots in_all = ~Slots{}, in_any = {};
    for (int at = 0; at < kBlock; at += kGroup) {
      for (size_t line = 0; line < kGroup * sizeof *values; line += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(values + at) + line + kPrefetchBytes);
      }
      int32_t bins[kGroup];
      BinGroup(rule, values + at, bins);
      if constexpr (!kNothingPending) CountPending(counters, at);
      for (int i = 0; i < kGroup; i += kLanes) {
        Slots bin, copy;
        std::memcpy(&bin, bins + i, sizeof bin);
        std::memcpy(&copy, lane_copies + i, sizeof copy);
        const Slots slot = bin << copy_bits | copy;
        std::memcpy(pending_ + at + i, &slot, sizeof slot);
        in_all &= bin;
        in_any |= bin;
      }
    }
    const Slots differences = (in_all ^ in_any[0]) | (in_any ^ in_any[0]);
    int32_t difference = 0;
    for (int i = 0; i < kLanes; ++i) difference |= differences[i];
    uniform_ = difference == 0;
    if (uniform_) counters[pending_[0]] += kBlock;
  }

  CANNERY_INLINE void CountPending(int32_t* counters, int at) const {
#pragma GCC unroll 8
    for (int i = 0; i < kGroup; i += 2) {
      uint64_t two_slots;  // One load fetches two, since loads limit this loop.
      std::memcpy(&two_slots, pending_ + at + i, sizeof two_slots);
      ++counters[static_cast<uint32_t>(two_slots)];
      ++counters[two_slots >> 32];
    }
  }

  Rule rule_;
  // While they fit the first cache, neighbouring lanes count in separate copies of a bin: increments of one
  // counter wait for each other.
  int copy_bits_ = 0;
  std::vector<int32_t> counters_;
  alignas(64) uint32_t pending_[kBlock];
  bool uniform_ = true;
};

}  // namespace cannery::histc
