#include "box/tile_sweep.h"
#include "boxes_overlap_call.h"
#include "op_host/boxes/box_call.h"

namespace cannery::boxes_overlap {
namespace {

constexpr int64_t kAlignedPairsPerTask = 1 << 15;

// Writes a tile whose lines are rows of the result.
template <class T>
class RowWriter {
 public:
  RowWriter(T* corner, int64_t row_length) : corner_(corner), row_length_(row_length) {}

  template <class Write>
  void Stretch(int row, Span columns, const Write& write) {
    write(At(row, columns.first));
  }
  void Gap(int row, Span columns) { std::fill_n(At(row, columns.first), columns.count, 0); }
  void Stray(int row, int column, T value) { *At(row, column) = value; }

 private:
  T* At(int row, int64_t column) const { return corner_ + row * row_length_ + column; }

  T* corner_;
  int64_t row_length_;
};

// Writes a tile of whole rows whose lines are columns of the result.
template <class T>
class ColumnWriter {
 public:
  ColumnWriter(T* corner, int64_t row_length, int64_t rows) : corner_(corner), row_length_(row_length) {
    std::fill_n(corner, rows * row_length, 0);
  }

  template <class Write>
  void Stretch(int column, Span rows, const Write& write) {
    T values[PairTiles::kLongestLine];
    write(values);
    for (int k = 0; k < rows.count; ++k) Stray(column, rows.first + k, values[k]);
  }
  void Gap(int, Span) {}
  void Stray(int column, int row, T value) { corner_[row * row_length_ + column] = value; }

 private:
  T* corner_;
  int64_t row_length_;
};

template <class T>
void RunPairwise(const Call& call, const BoxMeasurer<T>& measurer, int threads) {
  const PairTiles tiles(call.a, call.b, threads);
  const int64_t rows = BoxesPerBatch(call.a), columns = BoxesPerBatch(call.b);
  tiles.ForEach<T>(measurer.layout(), [&](const PairTile& tile, const auto& outer, const auto& inner) {
    T* matrix = call.out.As<T>() + tile.batch * rows * columns;
    if (tiles.a_is_outer()) {
      RowWriter<T> writer(matrix + tile.outer.first * columns + tile.inner.first, columns);
      TileSweep(measurer, outer, inner, true, writer).Run();
    } else {
      ColumnWriter<T> writer(matrix + tile.inner.first * columns, columns, tile.inner.count);
      TileSweep(measurer, outer, inner, false, writer).Run();
    }
  });
}

template <class T>
void RunAs(const Call& call, int threads) {
  const BoxMeasurer<T> measurer(LayoutOf(call), MeasureOf(call.mode));
  if (!call.aligned) return RunPairwise(call, measurer, threads);
  const int columns = ColumnsOf(measurer.layout());
  ParallelFor(threads, Numel(call.out.shape), kAlignedPairsPerTask, [&](int64_t begin, int64_t end) {
    measurer.Aligned(call.out.As<T>() + begin, call.a.As<T>() + begin * columns,
                     call.b.As<T>() + begin * columns, end - begin);
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::boxes_overlap
