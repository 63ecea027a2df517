#include "box/best_matches.h"
#include "box/tile_sweep.h"
#include "match_boxes_call.h"
#include "op_host/boxes/box_call.h"
#include "op_kernel/common/sizes.h"

namespace cannery::match_boxes {
namespace {

// The sink of a sweep that keeps only the best of each line and of each place along the lines.
template <class T>
class TileMatcher {
  using Key = typename MatchKeys<T>::Key;
  using Keys = typename MatchKeys<T>::Keys;
  static constexpr int kLanes = simd::kLanes<T>;

 public:
  explicit TileMatcher(const PairTile& tile) : outer(tile.outer.count), inner(tile.inner.count) {}

  template <class Write>
  void Stretch(int line, Span span, const Write& write) {
    simd::Vector<T> values[PairTiles::kLongestLine / kLanes];
    const int64_t groups = CeilDiv(span.count, kLanes);
    values[groups - 1] = simd::Vector<T>{};
    write(reinterpret_cast<T*>(values));

    // Whatever the inner boxes have met so far came from an earlier line, and so keeps a tie.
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

  void Gap(int, Span) {}

  void Stray(int line, int index, T value) {
    outer.Offer(line, MatchKeys<T>::Of(value), index);
    inner.Offer(index, MatchKeys<T>::Of(value), line);
  }

  TileMatches<T> outer, inner;

 private:
  // Where the largest of `values` comes first: nothing before it is as large, or NaN.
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
};

template <class T>
void RunAs(const Call& call, int threads) {
  const BoxMeasurer<T> measurer(FootprintLayout(call), MeasureOf(call.mode));
  const PairTiles tiles(call.a, call.b, threads);
  BestMatches<T> a_matches(call.a_best, call.a_index, BoxesPerBatch(call.b) > 0);
  BestMatches<T> b_matches(call.b_best, call.b_index, BoxesPerBatch(call.a) > 0);
  BestMatches<T>& outer_matches = tiles.a_is_outer() ? a_matches : b_matches;
  BestMatches<T>& inner_matches = tiles.a_is_outer() ? b_matches : a_matches;
  tiles.ForEach<T>(measurer.layout(), [&](const PairTile& tile, const auto& outer, const auto& inner) {
    TileMatcher<T> matcher(tile);
    TileSweep(measurer, outer, inner, tiles.a_is_outer(), matcher).Run();
    outer_matches.Merge(matcher.outer, tile.batch, tile.outer, tile.inner.first);
    inner_matches.Merge(matcher.inner, tile.batch, tile.inner, tile.outer.first);
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::match_boxes
