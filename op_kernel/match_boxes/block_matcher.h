// Improves the best matches of a block's rows and columns with that block's overlaps.
#pragma once

#include "partials.h"
#include "sorted_hits.h"
#include "strips.h"

namespace cannery {

class BlockMatcher {
 public:
  __aicore__ inline BlockMatcher(AscendC::TPipe& pipe, BoxPairs& pairs, bool tries_strips)
      : pairs_(pairs), tries_strips_(tries_strips) {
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

  // Whether to load a block as packed. So few rows or columns leave the reductions of tiles nearly empty.
  __aicore__ static inline bool Packs(uint32_t batches, uint32_t rows, uint32_t columns) {
    return batches > 1 || Min(rows, columns) < 3;
  }

  // The block is loaded. Its boxes have the indices from `first_row` and from `first_column` on.
  __aicore__ inline void Run(int32_t first_row, int32_t first_column) {
    const PairBlock& block = pairs_.block();
    if (block.batches == 1 && TakeStrips(first_row, first_column)) return;
    PairHits hits;
    if (pairs_.Cull()) {
      while (pairs_.NextHits(hits)) TakeHits(hits, first_row, first_column);
    } else if (block.packed) {
      for (PairTile tile; pairs_.NextTile(tile);) {
        pairs_.FindHits(hits, tile);
        TakeHits(hits, first_row, first_column);
      }
    } else {
      const bool all_finite = BoxesAreFinite();
      for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) {
        pairs_.Evaluate(values_, tile);
        if (!all_finite) ReplaceNan(pairs_.spare(), RoundUp(tile.rows * tile.pitch, kRepeatLanes));
        TakeTile(tile, first_row, first_column);
      }
    }
    if (block.batches == 1) return;
    CountWithinBatch(rows_.indices, pairs_.boxes().a.count, block.columns);
    CountWithinBatch(columns_.indices, pairs_.boxes().b.count, block.rows);
  }

 private:
  // If so, no overlap in the block is NaN.
  __aicore__ inline bool BoxesAreFinite() const {
    const uint32_t lanes = pairs_.boxes().lanes;
    const Tile<float> sizes = pairs_.table().From(0).size;
    const Tile<uint64_t> finite = pairs_.spare().Take<uint64_t>(kBankLanes);
    AscendC::Compare(As<uint8_t>(finite), sizes, sizes, AscendC::CMPMODE::EQ, lanes);
    WaitFor<AscendC::HardEvent::V_S>();  // for the bits
    uint64_t all = UINT64_MAX;
    for (uint32_t word = 0; word < lanes / kRepeatLanes; ++word) all &= finite.GetValue(word);
    WaitFor<AscendC::HardEvent::S_V>();  // for them to be read, before the arena is used again
    return all == UINT64_MAX;
  }

  __aicore__ inline void TakeTile(const PairTile& tile, int32_t first_row, int32_t first_column) const {
    const auto pitch = static_cast<uint8_t>(tile.pitch / kBlockLanes);
    const Stack all_rows = StackOf(0, tile.rows, 0);
    const Matches columns{columns_.values[tile.first_column], columns_.indices[tile.first_column]};
    AscendC::WholeReduceMax(row_tops_[2 * tile.first_row], values_, static_cast<int32_t>(tile.columns),
                            static_cast<int32_t>(tile.rows), 1, 1, pitch);
    TakeColumnTops(columns, tile.columns, {values_, 1, pitch}, tile.columns, pairs_.ramp(),
                   first_row + tile.first_row, &all_rows, 1);
    const uint32_t rows = pairs_.block().rows;
    if (tile.first_row + tile.rows == rows) TakeRowTops(rows, first_column + tile.first_column);
  }

  // In a block of several batches, hits count their boxes through all of them.
  __aicore__ inline void CountWithinBatch(const Tile<int32_t>& indices, uint32_t count,
                                          uint32_t batch_boxes) const {
    TileLanes v = pairs_.spare().TakeLanes({1, 1}, kBlockBoxes);
    v.set_count(RoundUp(count, kRepeatLanes));
    const Tile<float> index = v.Even(), batch = v.Odd();
    AscendC::Cast(index, indices, kIntegerToFloat, v.count());
    DivMod(v, batch, index, batch_boxes);
    AscendC::Cast(indices, index, AscendC::RoundMode::CAST_RINT, v.count());
  }

  __aicore__ static inline void Improve(const Matches& best, uint32_t box, uint32_t bits, int32_t index) {
    const Tile<uint32_t> best_bits = As<uint32_t>(best.values);
    if (bits <= best_bits.GetValue(box)) return;
    best_bits.SetValue(box, bits);
    best.indices.SetValue(box, index);
  }

  __aicore__ inline void TakeHits(const PairHits& hits, int32_t first_row, int32_t first_column) const {
    constexpr uint32_t kMinToSort = 48;
    if (hits.count < kMinToSort) return TakeHitsInTurn(hits, first_row, first_column);
    // The hits lie in the middle of the arena, which sorting needs whole.
    const uint32_t padded = RoundUp(hits.count, kRepeatLanes);
    const Matches copy{values_, As<int32_t>(row_tops_)};
    FillMatches(copy, padded, 0);
    AscendC::Adds(As<int32_t>(copy.values), As<int32_t>(hits.values), 0, static_cast<int32_t>(hits.count));
    AscendC::Adds(copy.indices, hits.places, 0, static_cast<int32_t>(hits.count));
    Arena arena = pairs_.spare();
    arena.Take(kNearListFloats);  // The pairs that are still to come.
    ReplaceNan(arena, padded);
    const SortedHits sorted(arena, pairs_.ramp(), copy.values, copy.indices, padded);
    sorted.ImproveRows(rows_, pairs_.boxes().a.count, first_column);
    sorted.ImproveColumns(columns_, pairs_.boxes().b.count, first_row);
  }

  __aicore__ inline void TakeHitsInTurn(const PairHits& hits, int32_t first_row, int32_t first_column) const {
    const Tile<uint32_t> value_bits = As<uint32_t>(hits.values);
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit), bits = Min(value_bits.GetValue(hit), kInfinityBits);
      const uint32_t row = place / kPlacesPerRow, column = place % kPlacesPerRow;
      Improve(rows_, row, bits, first_column + column);
      Improve(columns_, column, bits, first_row + row);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the hits to be read, before the arena is used again
  }

  // Says whether the block was one for strips. After one that was not, the next few are not even tried.
  __aicore__ inline bool TakeStrips(int32_t first_row, int32_t first_column) {
    constexpr uint32_t kRetryEvery = 8;
    if (!tries_strips_ || blocks_without_strips_++ % kRetryEvery != 0) return false;
    Strips strips(pairs_);
    if (!strips.Find()) return false;
    blocks_without_strips_ = 0;
    const bool tall = pairs_.boxes().RowsAreLonger();
    const Tile<int32_t> boxes = As<int32_t>(row_tops_[2 * kMaxStrips]);
    for (StripList list; strips.Next(list);) {
      strips.Evaluate(values_, boxes, list);
      ReplaceNan(pairs_.spare(), list.count * kRepeatLanes);
      AscendC::WholeReduceMax(row_tops_, values_, kRepeatLanes, static_cast<int32_t>(list.count), 1, 1, 8);
      const uint32_t longer = pairs_.boxes().longer().count;
      TakeColumnTops(tall ? rows_ : columns_, longer, values_, kRepeatLanes, boxes,
                     tall ? first_column : first_row, list.stacks, list.stack_count);
      TakeStripTops(tall ? columns_ : rows_, list, tall ? first_row : first_column);
    }
    return true;
  }

  __aicore__ inline void TakeStripTops(const Matches& best, const StripList& list,
                                       int32_t first_index) const {
    WaitFor<AscendC::HardEvent::V_S>();  // for the tops
    for (const Stack* stack = list.stacks; stack < list.stacks + list.stack_count; ++stack) {
      for (uint32_t strip = stack->first_row; strip < stack->first_row + stack->rows; ++strip) {
        const uint64_t top = As<uint64_t>(row_tops_).GetValue(strip);
        Improve(best, list.box[strip], static_cast<uint32_t>(top),
                first_index + stack->first_box + static_cast<int32_t>(top >> 32));
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for them to be read, before they are overwritten
  }

  // What a reduction makes of NaN, and of its index, is not documented for every chip.
  __aicore__ inline void ReplaceNan(Arena arena, uint32_t count) const {
    TileLanes v = arena.TakeLanes({0, 2}, pairs_.tile_lanes());
    v.set_count(count);
    const auto is_number = v.NewMask();
    const Tile<float> infinity = v.Odd();
    v.Equal(is_number, values_, values_);
    AscendC::Duplicate(As<uint32_t>(infinity), kInfinityBits, v.count());
    v.Select(values_, is_number, values_, infinity);
  }

  // The index of a row of `values` is `first_index` plus its entry in `numbers`.
  __aicore__ inline void TakeColumnTops(const Matches& best, uint32_t boxes, const GridOperand& values,
                                        uint32_t columns, const Tile<int32_t>& numbers, int32_t first_index,
                                        const Stack* stacks, uint32_t stack_count) const {
    const uint32_t rows = stacks[stack_count - 1].first_row + stacks[stack_count - 1].rows;
    Arena arena = pairs_.spare();
    arena.SwitchBanks();
    const Tile<int32_t> indices = arena.Take<int32_t>(kBlockBoxes), blocks = arena.Take<int32_t>(kBlockBoxes);
    AscendC::Adds(indices, numbers, first_index, static_cast<int32_t>(RoundUp(rows, kRepeatLanes)));
    SpreadToBlocks(blocks, indices, rows);
    ImproveByStacks(arena, best, boxes, {values, PerRow(As<float>(blocks)), columns}, stacks, stack_count);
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
  const bool tries_strips_;
  Tile<float> values_;
  Tile<float> row_tops_;  // A value and an index for each row, within the current columns.
  Matches rows_;
  Matches columns_;
  uint32_t blocks_without_strips_ = 0;
};

}  // namespace cannery
