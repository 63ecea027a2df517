// Finds the best match of every shape of two lists. The formula is never negative, and is 0 for shapes apart.
#pragma once

#include "patches.h"
#include "tile_matcher.h"
#include "tile_sweep.h"
#include "tiny_batches.h"

namespace cannery {

template <class T, class Formula>
class Matcher {
 public:
  Matcher(const Formula& formula, const ShapeList<T>& a, const ShapeList<T>& b, BestMatches<T>& of_a,
          BestMatches<T>& of_b)
      : measurer_(formula), a_(a), b_(b), of_a_(of_a), of_b_(of_b) {}

  void Run(int threads) const {
    if (HasTinyBatches(a_, b_)) return RunTinyBatches(threads);
    if (PaysToSortIntoPatches(a_.count, b_.count)) {
      for (int64_t batch = 0; batch < a_.batches; ++batch) RunPatches(batch, threads);
    } else {
      RunTiles(threads);
    }
    BestMatches<T>::SpreadNan(of_a_, of_b_);
  }

 private:
  void RunTinyBatches(int threads) const {
    ForEachChunkOfBatches(measurer_, a_, b_, threads, [&](Span batches, const auto& measure) {
      T values[kMaxChunkPairs];
      measure(values);
      const T* value = values;
      for (int64_t batch = batches.first; batch < batches.first + batches.count; ++batch) {
        for (int64_t row = 0; row < a_.count; ++row) {
          for (int64_t column = 0; column < b_.count; ++column, ++value) {
            if (*value == 0 || of_a_.LabelOf(batch, row) != of_b_.LabelOf(batch, column)) continue;
            of_a_.Offer(batch, row, MatchKeys<T>::Of(*value), column);
            of_b_.Offer(batch, column, MatchKeys<T>::Of(*value), row);
          }
        }
      }
    });
  }

  void RunTiles(int threads) const {
    const Formula& formula = measurer_.formula();
    const PairTiles<T> tiles(a_, b_, threads);
    tiles.ForEach(formula.a_shape(), formula.b_shape(), [&](const PairTile& tile, auto& rows, auto& columns) {
      const auto row_index = [first = tile.rows.first](int64_t row) { return first + row; };
      const auto column_index = [first = tile.columns.first](int64_t column) { return first + column; };
      // Only the first tile that holds a shape marks it.
      for (const int32_t row : rows.SetAsideNotFinite()) {
        if (tile.columns.first == 0) of_a_.MarkNotFinite(tile.batch, row_index(row));
      }
      for (const int32_t column : columns.SetAsideNotFinite()) {
        if (tile.rows.first == 0) of_b_.MarkNotFinite(tile.batch, column_index(column));
      }
      MatchTile(tile.batch, rows, row_index, columns, column_index, tile.a_is_outer);
    });
  }

  void RunPatches(int64_t batch, int threads) const {
    const Patches a(measurer_.formula().a_shape(), a_, batch);
    const Patches b(measurer_.formula().b_shape(), b_, batch);
    for (const int32_t row : a.not_finite()) of_a_.MarkNotFinite(batch, row);
    for (const int32_t column : b.not_finite()) of_b_.MarkNotFinite(batch, column);
    ForEachNearPatchPair(a, b, threads, [&](int64_t a_patch, auto& rows, int64_t b_patch, auto& columns) {
      const auto row_index = [members = a.Members(a_patch)](int64_t row) { return members[row]; };
      const auto column_index = [members = b.Members(b_patch)](int64_t column) { return members[column]; };
      MatchTile(batch, rows, row_index, columns, column_index, true);
    });
  }

  // row_index and column_index give the indices of a tile's shapes in their batch. Both must rise, because a
  // tie within a tile goes to its first shape.
  template <class ShapesA, class RowIndex, class ShapesB, class ColumnIndex>
  void MatchTile(int64_t batch, const ShapesA& rows, const RowIndex& row_index, const ShapesB& columns,
                 const ColumnIndex& column_index, bool a_is_outer) const {
    TileMatcher<T> best(a_is_outer ? rows.count() : columns.count(),
                        a_is_outer ? columns.count() : rows.count(), of_a_.has_labels());
    TileMatches<T>& of_rows = a_is_outer ? best.outer : best.inner;
    TileMatches<T>& of_columns = a_is_outer ? best.inner : best.outer;
    of_a_.Label(of_rows, batch, rows.count(), row_index);
    of_b_.Label(of_columns, batch, columns.count(), column_index);
    TileSweep(measurer_, rows, columns, a_is_outer, best).Run();
    of_a_.Merge(of_rows, batch, rows.count(), row_index, column_index);
    of_b_.Merge(of_columns, batch, columns.count(), column_index, row_index);
  }

  const Measurer<T, Formula> measurer_;
  const ShapeList<T> a_, b_;
  BestMatches<T>& of_a_;
  BestMatches<T>& of_b_;
};

}  // namespace cannery
