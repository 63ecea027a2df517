// Improves the best matches of a block's rows and columns with that block's overlaps.
#pragma once

#include "../common/box_pairs.h"
#include "partials.h"

namespace cannery {

class BlockMatcher {
 public:
  __aicore__ inline BlockMatcher(AscendC::TPipe& pipe, BoxPairs& pairs) : pairs_(pairs) {
    Arena arena(pipe, pairs.tile_lanes() + kMatchFloats);
    values_ = arena.Take(pairs.tile_lanes());
    rows_ = TakeMatches(arena, kBlockBoxes);
    columns_ = TakeMatches(arena, kBlockBoxes);
    row_tops_ = arena.Take(2 * kBlockBoxes);
  }

  __aicore__ inline const Matches& rows() const { return rows_; }
  __aicore__ inline const Matches& columns() const { return columns_; }

  // The block is loaded. Its boxes have the indices from `first_row` and from `first_column` on.
  __aicore__ inline void Run(uint32_t rows, int32_t first_row, int32_t first_column) {
    if (pairs_.Cull()) {
      for (PairHits hits; pairs_.NextHits(hits);) TakeHits(hits, first_row, first_column);
      return;
    }
    for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) {
      pairs_.Evaluate(values_, tile);
      ReplaceNan(RoundUp(tile.rows * tile.pitch, kRepeatLanes));
      AscendC::WholeReduceMax(row_tops_[2 * tile.first_row], values_, static_cast<int32_t>(tile.columns),
                              static_cast<int32_t>(tile.rows), 1, 1,
                              static_cast<int32_t>(tile.pitch / kBlockLanes));
      TakeColumnTops(tile, first_row + tile.first_row);
      if (tile.first_row + tile.rows == rows) TakeRowTops(rows, first_column + tile.first_column);
    }
  }

 private:
  // Values that are not negative order as their bits do.
  __aicore__ static inline void Improve(const Matches& best, uint32_t box, uint32_t bits, int32_t index) {
    const Tile<uint32_t> best_bits = As<uint32_t>(best.values);
    if (bits <= best_bits.GetValue(box)) return;
    best_bits.SetValue(box, bits);
    best.indices.SetValue(box, index);
  }

  __aicore__ inline void TakeHits(const PairHits& hits, int32_t first_row, int32_t first_column) const {
    const Tile<uint32_t> value_bits = As<uint32_t>(hits.values);
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit), bits = Least(value_bits.GetValue(hit), kInfinityBits);
      const uint32_t row = place / kPlacesPerRow, column = place % kPlacesPerRow;
      Improve(rows_, row, bits, first_column + column);
      Improve(columns_, column, bits, first_row + row);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the hits to be read, before the arena is used again
  }

  // What a reduction makes of NaN, and of its index, is not documented for every chip.
  __aicore__ inline void ReplaceNan(uint32_t count) const {
    TileLanes v = pairs_.spare().TakeLanes({0, 2}, pairs_.tile_lanes());
    v.set_count(count);
    const auto is_number = v.NewMask();
    const Tile<float> infinity = v.Odd();
    v.Equal(is_number, values_, values_);
    AscendC::Duplicate(As<uint32_t>(infinity), kInfinityBits, v.count());
    v.Select(values_, is_number, values_, infinity);
  }

  // The largest value of each column, then the lowest row that has it.
  __aicore__ inline void TakeColumnTops(const PairTile& tile, int32_t first_row) const {
    constexpr uint32_t kMostRows = kBlockBoxes / kBlockLanes;
    const auto rows = static_cast<uint8_t>(tile.rows), pitch = static_cast<uint8_t>(tile.pitch / kBlockLanes);
    const uint64_t columns = tile.columns;
    Arena arena = pairs_.spare();
    const Matches top = TakeMatches(arena, kRepeatLanes);
    const Tile<int32_t> row_numbers = arena.Take<int32_t>(kMostRows * kBlockLanes);
    const Tile<uint8_t> is_top = arena.Take<uint8_t>(kMostRows * 2);
    const Tile<int32_t> top_rows = arena.Take<int32_t>(kMostRows * kRepeatLanes);
    // With a repeat stride of 0, Max and Min may read their own destination as the second source.
    const AscendC::BinaryRepeatParams fold_values(1, 1, 1, 0, pitch, 0), fold_rows(1, 1, 1, 0, 8, 0);

    AscendC::Duplicate(top.values, 0.0f, kRepeatLanes);
    AscendC::Duplicate(top.indices, static_cast<int32_t>(kMostRows), kRepeatLanes);
    SpreadToBlocks(row_numbers, pairs_.ramp(), rows);
    AscendC::Max(top.values, values_, top.values, columns, rows, fold_values);
    AscendC::Compare(is_top, values_, top.values, AscendC::CMPMODE::EQ, uint64_t{kRepeatLanes}, rows,
                     StridesOf({values_, 1, pitch}, PerColumn(top.values)));
    // As an integer, 1.0f is above every row.
    AscendC::Select(As<float>(top_rows), is_top, As<float>(row_numbers), 1.0f,
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, uint64_t{kRepeatLanes}, rows,
                    AscendC::BinaryRepeatParams(1, 0, 0, 8, 1, 0));
    AscendC::Min(top.indices, top_rows, top.indices, columns, rows, fold_rows);
    AscendC::Adds(top.indices, top.indices, first_row, kRepeatLanes);
    MergeMatches(arena, {columns_.values[tile.first_column], columns_.indices[tile.first_column]}, top,
                 tile.columns);
  }

  __aicore__ inline void TakeRowTops(uint32_t rows, int32_t first_column) const {
    Arena arena = pairs_.spare();
    const Tile<int32_t> offsets = arena.Take<int32_t>(kBlockBoxes);
    const Matches top = TakeMatches(arena, kBlockBoxes);
    AscendC::Muls(offsets, pairs_.ramp(), static_cast<int32_t>(2 * sizeof(float)),
                  static_cast<int32_t>(rows));
    AscendC::Gather(top.values, row_tops_, As<uint32_t>(offsets), 0, rows);
    AscendC::Gather(top.indices, As<int32_t>(row_tops_), As<uint32_t>(offsets), sizeof(float), rows);
    AscendC::Adds(top.indices, top.indices, first_column, static_cast<int32_t>(rows));
    MergeMatches(arena, rows_, top, rows);
  }

  BoxPairs& pairs_;
  Tile<float> values_;
  Tile<float> row_tops_;  // A value and an index for each row, within the current columns.
  Matches rows_;
  Matches columns_;
};

}  // namespace cannery
