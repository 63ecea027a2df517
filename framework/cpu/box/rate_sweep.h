// Adds the rates of one tile's pairs to the sums of its boxes.
#pragma once

#include "box_differentiator.h"
#include "near_pair_sweep.h"

namespace cannery {

// The outer or the inner boxes of a tile.
template <class T>
struct TileSide {
  CANNERY_INLINE void Add(int64_t box, int rate, T value) const {
    const uint64_t index = first + box;
    sums[index / simd::kLanes<T>].rates[rate][index % simd::kLanes<T>] += value;
  }

  const PreparedBoxes<T>& boxes;
  RateGroup<T>* sums;
  int64_t first;             // The place of the first box in `sums`; for the inner side, a group's first.
  uint64_t incoming_stride;  // From one box to the next.
};

template <class T>
class RateSweep {
 public:
  RateSweep(const BoxDifferentiator<T>& differentiator, const TileSide<T>& a, const TileSide<T>& b,
            bool a_is_outer, const T* incoming)
      : differentiator_(differentiator),
        outer_(a_is_outer ? a : b),
        inner_(a_is_outer ? b : a),
        a_is_outer_(a_is_outer),
        incoming_(incoming) {}

  void Run() { NearPairSweep<T>(outer_.boxes, inner_.boxes).Run(*this); }

  void Stretch(int line, Span span) {
    const Box<Value> box = outer_.boxes.Broadcast(line);
    RateGroup<T> sums;
    AddRates(
        {&box, &sums, 0},
        {&inner_.boxes.Group(span.first / kLanes), inner_.sums + (inner_.first + span.first) / kLanes, 1},
        &Incoming(line, span.first), inner_.incoming_stride, span.count);
    for (int rate = 0; rate < differentiator_.rate_count(); ++rate) {
      outer_.Add(line, rate, simd::SumOfLanes<T>(sums.rates[rate]));
    }
  }

  void Gap(int, Span) {}

  void Strays(const int32_t* lines, const int32_t* indices, int count) {
    // Read all at once, the scattered gradients wait for memory together.
    T incoming[NearPairSweep<T>::kMaxStrays];
    for (int k = 0; k < count; ++k) incoming[k] = Incoming(lines[k], indices[k]);
    for (int first = 0; first < count; first += kStraysAtOnce) {
      AddStrays(lines + first, indices + first, incoming + first, std::min(kStraysAtOnce, count - first));
    }
  }

 private:
  using Value = simd::Vector<T>;
  static constexpr int kLanes = simd::kLanes<T>;
  static constexpr int kStrayGroups = 4, kStraysAtOnce = kStrayGroups * kLanes;

  const T& Incoming(int64_t line, int64_t index) const {
    return incoming_[line * outer_.incoming_stride + index * inner_.incoming_stride];
  }

  void AddRates(PairSide<T> outer, PairSide<T> inner, const T* incoming, int64_t stride,
                int64_t count) const {
    differentiator_.AddRates(a_is_outer_ ? outer : inner, a_is_outer_ ? inner : outer, incoming, stride,
                             count);
  }

  void AddStrays(const int32_t* lines, const int32_t* indices, const T* incoming, int count) const {
    Box<Value> outer[kStrayGroups], inner[kStrayGroups];
    for (int group = 0; group * kLanes < count; ++group) {
      outer[group] = outer_.boxes.Gather(lines + group * kLanes);
      inner[group] = inner_.boxes.Gather(indices + group * kLanes);
    }
    RateGroup<T> of_outer[kStrayGroups], of_inner[kStrayGroups];
    AddRates({outer, of_outer, 1}, {inner, of_inner, 1}, incoming, 1, count);
    for (int k = 0; k < count; ++k) {
      for (int rate = 0; rate < differentiator_.rate_count(); ++rate) {
        outer_.Add(lines[k], rate, of_outer[k / kLanes].rates[rate][k % kLanes]);
        inner_.Add(indices[k], rate, of_inner[k / kLanes].rates[rate][k % kLanes]);
      }
    }
  }

  const BoxDifferentiator<T>& differentiator_;
  const TileSide<T> outer_, inner_;
  const bool a_is_outer_;
  const T* incoming_;
};

}  // namespace cannery
