// Cuts the pairs of two batched lists of boxes into tiles, and spreads these over threads.
#pragma once

#include "framework/cpu/common/parallel.h"
#include "op_host/boxes/box_call.h"
#include "op_kernel/common/sizes.h"
#include "prepared_boxes.h"

namespace cannery {

struct Span {
  int64_t first, count;
};

// A tile is swept one line at a time: a box of its outer span against all of its inner span, in SIMD lanes.
struct PairTile {
  int64_t batch;
  Span outer, inner;
};

class PairTiles {
 public:
  static constexpr int64_t kLongestLine = 512;  // Its prepared boxes stay in the first-level cache.
  static constexpr int64_t kMaxLines = 512;
  static constexpr int64_t kShortestRow = 128;

  PairTiles(const Tensor& a, const Tensor& b, int threads)
      : a_is_outer_(BoxesPerBatch(b) >= kShortestRow || BoxesPerBatch(a) <= 2 * BoxesPerBatch(b)),
        outer_(a_is_outer_ ? a : b),
        inner_(a_is_outer_ ? b : a),
        batches_(BatchesOf(a)),
        outer_count_(BoxesPerBatch(outer_)),
        inner_count_(BoxesPerBatch(inner_)),
        line_(std::clamp<int64_t>(inner_count_, 1, kLongestLine)),
        threads_(threads) {
    const int64_t lines_per_thread = CeilDiv(batches_ * outer_count_ * CeilDiv(inner_count_, line_), threads);
    const int64_t lines = threads == 1 ? kMaxLines : std::max(kPairsPerTask / line_, lines_per_thread / 4);
    lines_ = std::max<int64_t>(1, std::min({lines, kMaxLines, outer_count_}));
  }

  // Lines run along the rows of the result, unless those are too short to fill the lanes.
  bool a_is_outer() const { return a_is_outer_; }

  // Calls work(tile, its outer boxes, its inner boxes) for each tile.
  template <class T, class Work>
  void ForEach(const BoxLayout& layout, const Work& work) const {
    const int64_t down = CeilDiv(outer_count_, lines_), across = CeilDiv(inner_count_, line_);
    const int64_t tiles = batches_ * down * across;
    const int64_t grain =
        std::max<int64_t>(CeilDiv(kPairsPerTask, lines_ * line_), tiles / (8 * int64_t{threads_}));
    ParallelFor(threads_, tiles, grain, [&](int64_t begin, int64_t end) {
      PreparedBoxes<T> outer(lines_), inner(line_);
      for (int64_t index = begin; index < end; ++index) {
        const PairTile tile = {index / across / down, Piece(index / across % down, lines_, outer_count_),
                               Piece(index % across, line_, inner_count_)};
        if (index == begin || tile.inner.first == 0) Prepare(outer, outer_, tile.batch, tile.outer, layout);
        Prepare(inner, inner_, tile.batch, tile.inner, layout);
        work(tile, outer, inner);
      }
    });
  }

 private:
  static constexpr int64_t kPairsPerTask = 1 << 17;  // Worth starting a thread for.
  static_assert(kShortestRow * kLongestLine <= kPairsPerTask, "a tile of short rows holds them whole");

  static Span Piece(int64_t index, int64_t length, int64_t total) {
    return {index * length, std::min(length, total - index * length)};
  }

  template <class T>
  static void Prepare(PreparedBoxes<T>& prepared, const Tensor& boxes, int64_t batch, Span span,
                      const BoxLayout& layout) {
    const int64_t first = batch * BoxesPerBatch(boxes) + span.first;
    prepared.Prepare(boxes.As<T>() + first * ColumnsOf(layout), span.count, layout);
  }

  bool a_is_outer_;
  const Tensor& outer_;
  const Tensor& inner_;
  int64_t batches_, outer_count_, inner_count_;
  int64_t line_, lines_;
  int threads_;
};

}  // namespace cannery
