// Finds the best matches within one tile.
#pragma once

#include "best_matches.h"

namespace cannery {

// A sink for TileSweep that keeps only the best result of each outer and of each inner shape.
template <class T>
class TileMatcher {
  using Key = typename MatchKeys<T>::Key;
  using Keys = typename MatchKeys<T>::Keys;
  static constexpr int kLanes = simd::kLanes<T>;

 public:
  TileMatcher(int64_t outer_count, int64_t inner_count, bool has_labels)
      : outer(outer_count), inner(inner_count), has_labels_(has_labels) {}

  template <class Write>
  void Dense(int line, Span span, const Write& write) {
    simd::Vector<T> values[kLongestLine / kLanes];
    const int64_t groups = CeilDiv(span.count, kLanes);
    values[groups - 1] = simd::Vector<T>{};
    write(reinterpret_cast<T*>(values));
    if (has_labels_) KeepEqualLabels(values, groups, inner.labels + span.first, outer.labels[line]);

    // An inner shape's match so far comes from an earlier line, so it wins a tie.
    Keys* best = reinterpret_cast<Keys*>(inner.keys + span.first);
    Keys* best_lines = reinterpret_cast<Keys*>(inner.indices + span.first);
    Keys top = {};
    for (int64_t group = 0; group < groups; ++group) {
      const Keys keys = MatchKeys<T>::Of(values[group]);
      best_lines[group] = keys > best[group] ? Keys{} + Key(line) : best_lines[group];
      best[group] = keys > best[group] ? keys : best[group];
      top = keys > top ? keys : top;
    }
    const Key top_key = simd::LargestLane<Key>(top);
    outer.Offer(line, top_key, span.first + Find(values, MatchKeys<T>::ValueOf(top_key)));
  }

  void Apart(int, Span) {}

  void Listed(int line, int index, T value) {
    if (has_labels_ && outer.labels[line] != inner.labels[index]) return;
    outer.Offer(line, MatchKeys<T>::Of(value), index);
    inner.Offer(index, MatchKeys<T>::Of(value), line);
  }

  TileMatches<T> outer, inner;

 private:
  static void KeepEqualLabels(simd::Vector<T>* groups, int64_t count, const int64_t* labels, int64_t label) {
    for (int64_t group = 0; group < count; ++group, labels += kLanes) {
      Keys equal;
      for (int lane = 0; lane < kLanes; ++lane) equal[lane] = -Key{labels[lane] == label};
      groups[group] = reinterpret_cast<simd::Vector<T>>(reinterpret_cast<Keys>(groups[group]) & equal);
    }
  }

  // The first place in `values` that holds `largest`, which is their maximum and may be NaN.
  static int64_t Find(const simd::Vector<T>* values, T largest) {
    SimdLanes<T> v;
    auto passed = v.NewMask();
    const auto first_not = [&](const auto& mark) {
      for (int64_t group = 0;; ++group) {
        mark(values[group]);
        const uint32_t bits = v.Bits(passed) ^ LowBits(kLanes);
        if (bits != 0) return group * kLanes + LowestBit(bits);
      }
    };
    if (std::isnan(largest)) return first_not([&](auto value) { v.Equal(passed, value, value); });
    return first_not([&](auto value) { v.LessThan(passed, value, largest); });
  }

  const bool has_labels_;
};

}  // namespace cannery
