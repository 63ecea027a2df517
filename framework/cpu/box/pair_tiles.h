// Cuts the pairs of two batched lists of shapes into tiles, and spreads these over threads.
#pragma once

#include "framework/cpu/common/interruption.h"
#include "framework/cpu/common/parallel.h"
#include "op_host/boxes/box_call.h"
#include "prepared_shapes.h"

namespace cannery {

struct Span {
  int64_t first, count;
};

// The shapes of all batches, as the caller gave them. They are contiguous.
template <class T>
struct ShapeList {
  explicit ShapeList(const Tensor& shapes)
      : ShapeList(shapes.As<T>(), BatchesOf(shapes), ShapesPerBatch(shapes), At(shapes.shape, -1)) {}
  ShapeList(const T* first, int64_t batch_count, int64_t per_batch, int64_t column_count)
      : data(first), batches(batch_count), count(per_batch), columns(column_count) {}

  const T* From(int64_t batch, int64_t index = 0) const { return data + (batch * count + index) * columns; }

  const T* data;
  int64_t batches;
  int64_t count;  // In each batch.
  int64_t columns;
};

// A tile is swept one line at a time. A line is one shape of the outer side against all of the inner side,
// which runs along the SIMD lanes.
struct PairTile {
  int64_t batch;
  Span rows, columns;
  bool a_is_outer;
};

constexpr int64_t kLongestLine = 512;  // The prepared shapes of a line stay in the first-level cache.
constexpr int64_t kMaxLines = 512;
constexpr int64_t kShortestRow = 128;  // Shorter rows fill the lanes badly, so lines may be columns instead.

template <class T>
class PairTiles {
 public:
  PairTiles(const ShapeList<T>& a, const ShapeList<T>& b, int threads)
      : a_(a),
        b_(b),
        a_is_outer_(b.count >= kShortestRow || a.count <= 2 * b.count),
        outer_count_(a_is_outer_ ? a.count : b.count),
        inner_count_(a_is_outer_ ? b.count : a.count),
        line_(std::clamp<int64_t>(inner_count_, 1, kLongestLine)),
        threads_(threads) {
    const int64_t lines_per_thread =
        CeilDiv(a.batches * outer_count_ * CeilDiv(inner_count_, line_), threads);
    const int64_t lines = threads == 1 ? kMaxLines : std::max(kPairsPerTask / line_, lines_per_thread / 4);
    lines_ = std::max<int64_t>(1, std::min({lines, kMaxLines, outer_count_}));
  }

  // Calls work(tile, its prepared shapes of a, its prepared shapes of b) for each tile.
  template <class ShapeA, class ShapeB, class Work>
  void ForEach(const ShapeA& a_shape, const ShapeB& b_shape, const Work& work) const {
    const int64_t down = CeilDiv(outer_count_, lines_), across = CeilDiv(inner_count_, line_);
    const int64_t tiles = a_.batches * down * across;
    const int64_t grain =
        std::max<int64_t>(CeilDiv(kPairsPerTask, lines_ * line_), tiles / (8 * int64_t{threads_}));
    ParallelFor(threads_, tiles, grain, [&](int64_t begin, int64_t end) {
      PreparedShapes<T, ShapeA> a(a_shape, a_is_outer_ ? lines_ : line_);
      PreparedShapes<T, ShapeB> b(b_shape, a_is_outer_ ? line_ : lines_);
      for (int64_t index = begin; index < end; ++index) {
        if (index > begin) StopIfInterrupted();
        const Span outer = Chunk(index / across % down, lines_, outer_count_);
        const Span inner = Chunk(index % across, line_, inner_count_);
        const PairTile tile = {index / across / down, a_is_outer_ ? outer : inner,
                               a_is_outer_ ? inner : outer, a_is_outer_};
        const bool new_outer = index == begin || inner.first == 0;
        if (new_outer || !a_is_outer_) a.Prepare(a_.From(tile.batch, tile.rows.first), tile.rows.count);
        if (new_outer || a_is_outer_) b.Prepare(b_.From(tile.batch, tile.columns.first), tile.columns.count);
        work(tile, a, b);
      }
    });
  }

 private:
  static constexpr int64_t kPairsPerTask = 1 << 17;  // So many are worth starting a thread for.
  static_assert(kShortestRow * kLongestLine <= kPairsPerTask, "a tile of short rows must hold them whole");

  static Span Chunk(int64_t index, int64_t length, int64_t total) {
    return {index * length, std::min(length, total - index * length)};
  }

  const ShapeList<T> a_, b_;
  const bool a_is_outer_;
  const int64_t outer_count_, inner_count_;
  const int64_t line_;  // The inner shapes of a tile.
  int64_t lines_;       // Its outer shapes.
  const int threads_;
};

}  // namespace cannery
