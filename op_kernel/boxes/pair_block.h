// A block of pairs, and the two forms in which its results come: tiles and hits.
#pragma once

#include "pair_scratch.h"

namespace cannery {

// Rows are shapes of a and columns are shapes of b. In a block of several batches, the rows and the columns
// are each counted through all of them. Both sides together must fit the table, as BlockRuns lays them out.
struct PairBlock {
  uint32_t batches;
  uint32_t rows;     // In each batch.
  uint32_t columns;  // In each batch.
  bool packed;       // Whether the rows of a tile may lie end to end, with no padding to whole blocks of UB.
};

// Consecutive lanes of a table.
struct ShapeRun {
  uint32_t first;
  uint32_t count;
};

// Where the two sides of a block lie in its table. The longer one is padded to whole repeats.
struct BlockRuns {
  __aicore__ inline BlockRuns() {}
  __aicore__ inline BlockRuns(uint32_t a_count, uint32_t b_count)
      : a{0, a_count},
        b{RoundUp(a_count, a_count > b_count ? kRepeatLanes : kBlockLanes), b_count},
        lanes(RoundUp(b.first + RoundUp(b_count, kRepeatLanes), kRepeatLanes)) {}
  __aicore__ inline BlockRuns(ShapeRun rows, ShapeRun columns)
      : a(rows),
        b(columns),
        lanes(RoundUp(Max(a.first + a.count, b.first + RoundUp(b.count, kRepeatLanes)), kRepeatLanes)) {}

  __aicore__ inline bool RowsAreLonger() const { return a.count > b.count; }
  __aicore__ inline ShapeRun longer() const { return RowsAreLonger() ? a : b; }
  __aicore__ inline ShapeRun shorter() const { return RowsAreLonger() ? b : a; }

  ShapeRun a;
  ShapeRun b;
  uint32_t lanes;
};

// A rectangle of a block's pairs. Tiles go down the rows first, and then on to the next columns.
struct PairTile {
  uint32_t first_row = 0;
  uint32_t rows = 0;
  uint32_t first_column = 0;
  uint32_t columns = 0;
  uint32_t pitch = 0;  // Lanes from one row to the next.
};

// A hit is a pair whose result is not 0. The hits of any one row or column come in rising order.
struct PairHits {
  uint32_t count = 0;
  Tile<float> values;
  Tile<int32_t> places;  // row * kPlacesPerRow + column
  Arena spare;           // The caller may use this until it asks for more hits.
};
constexpr uint32_t kPlacesPerRow = kBlockShapes;

// From a hit to its neighbour along the block's longer side. Anchors in spatial order give long runs of such
// hits, and one copy can move a run, in under half the time of a copy each.
struct HitStep {
  // The strides are those of a matrix of floats in GM.
  __aicore__ inline HitStep(bool rows_are_longer, uint64_t row_stride, uint64_t column_stride) {
    const uint64_t gap_floats = (rows_are_longer ? row_stride : column_stride) - 1;
    const bool fits = gap_floats < UINT32_MAX / sizeof(float);
    places = !fits ? 0 : rows_are_longer ? kPlacesPerRow : 1;
    gap = fits ? static_cast<uint32_t>(gap_floats * sizeof(float)) : 0;
  }

  uint32_t places;  // 0 if no copy can take this step.
  uint32_t gap;     // The bytes of GM between two neighbours.
};

}  // namespace cannery
