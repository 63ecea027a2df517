// Writes a formula's result for every pair, as a matrix or for aligned pairs.
#pragma once

#include "tile_sweep.h"
#include "tiny_batches.h"

namespace cannery {

// A tile of the result.
template <class T>
struct MatrixTile {
  T* At(int64_t row, int64_t column) const { return corner + row * pitch + column; }

  T* corner;
  int64_t pitch;
};

// The sink for a tile whose lines are rows of the result.
template <class T>
struct RowWriter {
  template <class Write>
  void Dense(int row, Span columns, const Write& write) {
    write(tile.At(row, columns.first));
  }
  void Apart(int row, Span columns) { std::fill_n(tile.At(row, columns.first), columns.count, 0); }
  void Listed(int row, int column, T value) { *tile.At(row, column) = value; }

  MatrixTile<T> tile;
};

// The sink for a tile whose lines are columns of the result. The tile must be filled with zeros first.
template <class T>
struct ColumnWriter {
  template <class Write>
  void Dense(int column, Span rows, const Write& write) {
    T values[kLongestLine];
    write(values);
    for (int k = 0; k < rows.count; ++k) Listed(column, rows.first + k, values[k]);
  }
  void Apart(int, Span) {}
  void Listed(int column, int row, T value) { *tile.At(row, column) = value; }

  MatrixTile<T> tile;
};

template <class T, class Formula, class ShapesA, class ShapesB>
void WriteTile(const Measurer<T, Formula>& measurer, const MatrixTile<T>& out, ShapesA& a, ShapesB& b,
               bool a_is_outer) {
  const std::vector<int32_t>& nan_rows = a.SetAsideNotFinite();
  const std::vector<int32_t>& nan_columns = b.SetAsideNotFinite();
  if (a_is_outer) {
    RowWriter<T> writer{out};
    TileSweep(measurer, a, b, true, writer).Run();
  } else {
    std::fill_n(out.corner, a.count() * out.pitch, 0);  // Such a tile holds whole rows.
    ColumnWriter<T> writer{out};
    TileSweep(measurer, a, b, false, writer).Run();
  }
  constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
  for (const int32_t row : nan_rows) std::fill_n(out.At(row, 0), b.count(), kNan);
  for (int64_t row = 0; row < a.count() && !nan_columns.empty(); ++row) {
    for (const int32_t column : nan_columns) *out.At(row, column) = kNan;
  }
}

template <class T, class Formula>
void WriteAligned(const Measurer<T, Formula>& measurer, const ShapeList<T>& a, const ShapeList<T>& b, T* out,
                  int threads) {
  constexpr int64_t kPairsPerTask = 1 << 15;
  ParallelFor(threads, a.batches * a.count, kPairsPerTask, [&](int64_t begin, int64_t end) {
    measurer.Aligned(out + begin, a.From(0, begin), b.From(0, begin), end - begin);
  });
}

template <class T, class Formula>
void WritePairMatrix(const Measurer<T, Formula>& measurer, const ShapeList<T>& a, const ShapeList<T>& b,
                     T* out, int threads) {
  if (measurer.kOneKind && a.count == 1 && b.count == 1) return WriteAligned(measurer, a, b, out, threads);
  if (HasTinyBatches(a, b)) {
    return ForEachChunkOfBatches(measurer, a, b, threads, [&](Span batches, const auto& measure) {
      measure(out + batches.first * a.count * b.count);
    });
  }
  const Formula& formula = measurer.formula();
  PairTiles<T>(a, b, threads)
      .ForEach(formula.a_shape(), formula.b_shape(), [&](const PairTile& tile, auto& rows, auto& columns) {
        T* corner = out + (tile.batch * a.count + tile.rows.first) * b.count + tile.columns.first;
        WriteTile(measurer, MatrixTile<T>{corner, b.count}, rows, columns, tile.a_is_outer);
      });
}

}  // namespace cannery
