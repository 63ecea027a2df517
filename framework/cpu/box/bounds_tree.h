// Finds the shapes that may touch another, by their upright bounds.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>

#include "framework/cpu/common/bits.h"
#include "framework/cpu/common/simd_layout.h"
#include "op_kernel/common/sizes.h"
#include "op_kernel/formulas/xy_lanes.h"
#include "small_buffer.h"

namespace cannery {

template <class Value>
struct Bounds {
  Xy<Value> low, high;
};

// Bounds in words of 64, under a tree in which each entry encloses one word of the level below. The tree
// saves most tests where neighbours in the list are neighbours in the plane, as anchors are, and costs little
// elsewhere.
template <class T>
class BoundsTree {
  using Lanes = SimdLanes<T>;
  using Value = typename Lanes::Value;
  static constexpr int kLanes = Lanes::kCount;
  static constexpr int kGroupsPerWord = kWordBits / kLanes;

 public:
  explicit BoundsTree(int64_t capacity)
      : groups_(CeilDiv(capacity, kWordBits) * kGroupsPerWord),
        parent_(capacity > kWordBits ? new BoundsTree(CeilDiv(capacity, kWordBits)) : nullptr) {}

  int64_t count() const { return count_; }

  // The entries from index * kLanes on. Fill them, then call Build.
  Bounds<Value>& Group(int64_t index) { return groups_[index]; }

  Bounds<T> At(int64_t index) const {
    const auto& [low, high] = groups_[index / kLanes];
    const int lane = index % kLanes;
    return {{low.x[lane], low.y[lane]}, {high.x[lane], high.y[lane]}};
  }

  void Set(int64_t index, const Bounds<T>& bounds) {
    auto& [low, high] = groups_[index / kLanes];
    const int lane = index % kLanes;
    low.x[lane] = bounds.low.x;
    low.y[lane] = bounds.low.y;
    high.x[lane] = bounds.high.x;
    high.y[lane] = bounds.high.y;
  }

  // Bounds that touch no finite ones.
  static Bounds<T> Nowhere() {
    constexpr T kInfinity = std::numeric_limits<T>::infinity();
    return {{kInfinity, kInfinity}, {-kInfinity, -kInfinity}};
  }

  void Build(int64_t count) {
    count_ = count;
    words_ = CeilDiv(count, kWordBits);
    const int64_t groups = CeilDiv(count, kLanes);
    for (int64_t index = count; index < groups * kLanes; ++index) Set(index, Nowhere());
    std::fill(&groups_[0] + groups, &groups_[0] + words_ * kGroupsPerWord, Broadcast(Nowhere()));
    if (words_ <= 1) return;
    for (int64_t word = 0; word < words_; ++word) parent_->Set(word, Enclose(word));
    parent_->Build(words_);
  }

  // The bounds of all entries together.
  Bounds<T> Enclosure() const { return words_ > 1 ? parent_->Enclosure() : Enclose(0); }

  // Calls visit(word, bits) by rising word, where bit i stands for entry 64 * word + i, which touches
  // `query`. Words without such an entry may be left out.
  template <class Visit>
  CANNERY_INLINE void ForEachTouching(const Bounds<T>& query, const Visit& visit) const {
    const Bounds<Value> wide = Broadcast(query);
    for (int64_t first = 0; first < words_; first += kWordBits) {
      uint64_t words = words_ == 1 ? 1 : parent_->Touching(first / kWordBits, wide);
      for (; words != 0; words &= words - 1) {
        const int64_t word = first + LowestBit(words);
        visit(word, Touching(word, wide));
      }
    }
  }

 private:
  static CANNERY_INLINE Bounds<Value> Broadcast(const Bounds<T>& bounds) {
    return {{Lanes::Broadcast(bounds.low.x), Lanes::Broadcast(bounds.low.y)},
            {Lanes::Broadcast(bounds.high.x), Lanes::Broadcast(bounds.high.y)}};
  }

  CANNERY_INLINE uint64_t Touching(int64_t word, const Bounds<Value>& query) const {
    using Target = simd::Target<T>;
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int group = 0; group < kGroupsPerWord; ++group) {
      const auto& [low, high] = groups_[word * kGroupsPerWord + group];
      const auto touches = Target::LessEqual(query.low.x, high.x) & Target::LessEqual(query.low.y, high.y) &
                           Target::LessEqual(low.x, query.high.x) & Target::LessEqual(low.y, query.high.y);
      bits |= uint64_t{Lanes::Bits(touches)} << group * kLanes;
    }
    return bits;
  }

  Bounds<T> Enclose(int64_t word) const {
    Lanes v;
    XyLanes<Lanes> xy(v);
    Bounds<Value> all = Broadcast(Nowhere());
    for (int64_t group = word * kGroupsPerWord; group < (word + 1) * kGroupsPerWord; ++group) {
      xy.Min(all.low, all.low, groups_[group].low);
      xy.Max(all.high, all.high, groups_[group].high);
    }
    return {{simd::SmallestLane<T>(all.low.x), simd::SmallestLane<T>(all.low.y)},
            {simd::LargestLane<T>(all.high.x), simd::LargestLane<T>(all.high.y)}};
  }

  SmallBuffer<Bounds<Value>, kGroupsPerWord> groups_;
  std::unique_ptr<BoundsTree> parent_;
  int64_t count_ = 0;
  int64_t words_ = 0;
};

}  // namespace cannery
