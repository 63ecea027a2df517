// Improves the best matches of a block's rows and columns with that block's overlaps.
#pragma once

#include "partials.h"
#include "strips.h"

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

  // Free between blocks: two floats for each box of a side.
  __aicore__ inline const Tile<float>& spare() const { return row_tops_; }

  // The block is loaded. Its boxes have the indices from `first_row` and from `first_column` on.
  __aicore__ inline void Run(uint32_t rows, int32_t first_row, int32_t first_column) {
    if (TakeStrips(first_row, first_column)) return;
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

  // Says whether the block was one for strips. After one that was not, the next few are not even tried.
  __aicore__ inline bool TakeStrips(int32_t first_row, int32_t first_column) {
    constexpr uint32_t kRetryEvery = 8;
    if (blocks_without_strips_++ % kRetryEvery != 0) return false;
    Strips strips(pairs_);
    if (!strips.Find()) return false;
    blocks_without_strips_ = 0;
    const bool tall = pairs_.boxes().RowsAreLonger();
    const Tile<int32_t> boxes = As<int32_t>(row_tops_[2 * kMostStrips]);
    for (StripList list; strips.Next(list);) {
      strips.Evaluate(values_, boxes, list);
      ReplaceNan(list.count * kRepeatLanes);
      AscendC::WholeReduceMax(row_tops_, values_, kRepeatLanes, static_cast<int32_t>(list.count), 1, 1, 8);
      ImproveChunks(tall ? rows_ : columns_, list, boxes, tall ? first_column : first_row);
      WaitFor<AscendC::HardEvent::V_S>();  // for the tops
      for (uint32_t strip = 0; strip < list.count; ++strip) {
        const uint64_t top = As<uint64_t>(row_tops_).GetValue(strip);
        const auto lane = static_cast<int32_t>(list.first_lane[strip] + (top >> 32));
        Improve(tall ? columns_ : rows_, list.box[strip], static_cast<uint32_t>(top),
                (tall ? first_row : first_column) + lane);
      }
      WaitFor<AscendC::HardEvent::S_V>();  // for the tops to be read, before they are overwritten
    }
    return true;
  }

  // Strips come by rising index, so a box's match is the last one that raised its best value.
  __aicore__ inline void ImproveChunks(const Matches& best, const StripList& list, const Tile<int32_t>& boxes,
                                       int32_t first_box) const {
    Arena arena = pairs_.spare();
    arena.SwitchBanks();
    const Tile<float> before = arena.Take(kMostStrips * kRepeatLanes);
    const Tile<int32_t> raisers = arena.Take<int32_t>(kMostStrips * kRepeatLanes);
    const Tile<int32_t> indices = arena.Take<int32_t>(kMostStrips * kBlockLanes);
    const Tile<uint8_t> raises = arena.Take<uint8_t>(kMostStrips * 2);
    AscendC::Adds(boxes, boxes, first_box, static_cast<int32_t>(list.count));
    for (uint32_t strip = 0; strip < list.count; ++strip) {
      const Tile<float> chunk = best.values[list.first_lane[strip]];
      AscendC::Muls(before[strip * kRepeatLanes], chunk, 1.0f, kRepeatLanes);
      AscendC::Max(chunk, chunk, values_[strip * kRepeatLanes], kRepeatLanes);
    }
    SpreadToBlocks(indices, boxes, list.count);
    CompareGrid(raises, before, values_, AscendC::CMPMODE::LT, list.count);
    SelectPerRow(raisers, raises, indices, 0.0f, list.count);
    for (uint32_t strip = 0; strip < list.count; ++strip) {
      const Tile<int32_t> chunk = best.indices[list.first_lane[strip]];
      AscendC::Max(chunk, chunk, raisers[strip * kRepeatLanes], kRepeatLanes);
    }
  }

  // A grid with each row's value where the mask is set, and the bits of `otherwise` elsewhere.
  __aicore__ static inline void SelectPerRow(const Tile<int32_t>& grid, const Tile<uint8_t>& mask,
                                             const Tile<int32_t>& blocks, float otherwise, uint32_t rows) {
    AscendC::Select(As<float>(grid), mask, As<float>(blocks), otherwise,
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, kWholeRepeat, static_cast<uint8_t>(rows),
                    AscendC::BinaryRepeatParams(1, 0, 0, 8, 1, 0));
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
    CompareGrid(is_top, {values_, 1, pitch}, PerColumn(top.values), AscendC::CMPMODE::EQ, rows);
    SelectPerRow(top_rows, is_top, row_numbers, 1.0f, rows);  // As an integer, 1.0f is above every row.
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
  uint32_t blocks_without_strips_ = 0;
};

}  // namespace cannery
