// Finds the pairs of two lists of shapes for which a formula gives more than a threshold, which is 0 or more.
#pragma once

#include <optional>

#include "found_pairs.h"
#include "patches.h"
#include "tile_sweep.h"

namespace cannery {

// The sink of a TileSweep. index_pair(line, index) gives the indices in a and b of a pair of the tile.
template <class T, class IndexPair>
class PairCollector {
 public:
  PairCollector(FoundPairs<T>& found, T threshold, const IndexPair& index_pair)
      : found_(found), threshold_(threshold), index_pair_(index_pair) {}

  template <class Write>
  void Dense(int line, Span span, const Write& write) {
    T values[kLongestLine];
    write(values);
    for (int k = 0; k < span.count; ++k) Listed(line, span.first + k, values[k]);
  }

  void Apart(int, Span) {}

  // Always writing the pair costs less than a mispredicted branch.
  void Listed(int line, int index, T value) {
    const auto [a_index, b_index] = index_pair_(line, index);
    pairs_[count_] = {static_cast<int32_t>(a_index), static_cast<int32_t>(b_index), value};
    count_ += value > threshold_;
    if (count_ == kCapacity) Flush();
  }

  void Flush() { found_.Add(pairs_, std::exchange(count_, 0)); }

 private:
  static constexpr int64_t kCapacity = 2048;

  FoundPairs<T>& found_;
  const T threshold_;
  const IndexPair index_pair_;
  int64_t count_ = 0;
  FoundPair<T> pairs_[kCapacity];
};

// Both lists are one batch.
template <class T, class Formula>
void FindPairs(FoundPairs<T>& found, const Formula& formula, T threshold, const ShapeList<T>& a,
               const ShapeList<T>& b, int threads) {
  const Measurer<T, Formula> measurer(formula);
  const auto sweep = [&](const auto& rows, const auto& columns, bool a_is_outer, const auto& index_pair) {
    PairCollector collector(found, threshold, index_pair);
    TileSweep(measurer, rows, columns, a_is_outer, collector).Run();
    collector.Flush();
  };
  if (PaysToSortIntoPatches(a.count, b.count)) {
    const Patches of_a(formula.a_shape(), a, 0);
    std::optional<Patches<T, typename Formula::ShapeB>> other;  // A list against itself is sorted only once.
    const auto& of_b = a.data == b.data && a.count == b.count ? of_a : other.emplace(formula.b_shape(), b, 0);
    ForEachNearPatchPair(
        of_a, of_b, threads, [&](int64_t a_patch, auto& rows, int64_t b_patch, auto& columns) {
          const int32_t *a_members = of_a.Members(a_patch), *b_members = of_b.Members(b_patch);
          sweep(rows, columns, true,
                [=](int row, int column) { return std::pair(a_members[row], b_members[column]); });
        });
    return;
  }
  const PairTiles<T> tiles(a, b, threads);
  tiles.ForEach(formula.a_shape(), formula.b_shape(), [&](const PairTile& tile, auto& rows, auto& columns) {
    rows.SetAsideNotFinite();  // NaN is not greater than the threshold.
    columns.SetAsideNotFinite();
    sweep(rows, columns, tile.a_is_outer, [tile](int line, int index) {
      return std::pair(tile.rows.first + (tile.a_is_outer ? line : index),
                       tile.columns.first + (tile.a_is_outer ? index : line));
    });
  });
}

}  // namespace cannery
