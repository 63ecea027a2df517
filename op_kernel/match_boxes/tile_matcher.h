// The strategy for a dense block: it reduces each tile of results along both axes.
#pragma once

#include "../boxes/block_pairs.h"
#include "matches.h"

namespace cannery {

class TileMatcher {
 public:
  // `sizes` are those of the block's prepared boxes, and are NaN for a box that is not finite.
  __aicore__ inline TileMatcher(const BlockPairs& pairs, const MatchBlock& block, const Tile<float>& sizes)
      : pairs_(pairs), block_(block), may_have_nan_(HasNan(sizes)) {}

  // Takes the results of a tile of at most kRepeatLanes columns, which are in own.values.
  __aicore__ inline void Take(const PairTile& tile) const {
    const MatchScratch& own = block_.own;
    if (may_have_nan_) {
      ReplaceNan(TakeNanLanes(pairs_.spare(), pairs_.tiling()), own.values,
                 RoundUp(tile.rows * tile.pitch, kRepeatLanes));
    }
    const auto pitch = static_cast<uint8_t>(tile.pitch / kBlockLanes);
    AscendC::WholeReduceMax(own.row_tops[2 * tile.first_row], own.values, static_cast<int32_t>(tile.columns),
                            static_cast<int32_t>(tile.rows), 1, 1, pitch);

    const Stack all_rows = StackOf(0, tile.rows, 0);
    const Matches columns{own.columns.values[tile.first_column], own.columns.indices[tile.first_column]};
    ImproveByRows(ColumnTopScratch(pairs_.spare(), pairs_.tiling()), columns, tile.columns,
                  {own.values, 1, pitch}, tile.columns, {&all_rows, 1}, pairs_.ramp(),
                  block_.first_row + tile.first_row);
    if (tile.first_row + tile.rows == pairs_.block().rows) TakeRowTops(tile.first_column);
  }

 private:
  __aicore__ inline bool HasNan(const Tile<float>& sizes) const {
    const uint32_t lanes = pairs_.runs().lanes;
    const Tile<uint64_t> finite_mask = TakeFiniteMask(pairs_.spare());
    AscendC::Compare(As<uint8_t>(finite_mask), sizes, sizes, AscendC::CMPMODE::EQ, lanes);
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the mask
    uint64_t all = UINT64_MAX;
    for (uint32_t word = 0; word < lanes / kRepeatLanes; ++word) all &= finite_mask.GetValue(word);
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read it, before the arena is used again
    return all != UINT64_MAX;
  }

  // Offers each row its top among the columns from `first_column` on, once all rows have one.
  __aicore__ inline void TakeRowTops(uint32_t first_column) const {
    const uint32_t rows = pairs_.block().rows;
    const RowTopScratch scratch(pairs_.spare());
    const Tile<float>& row_tops = block_.own.row_tops;
    const Matches& tops = scratch.tops;
    AscendC::Muls(scratch.offsets, pairs_.ramp(), static_cast<int32_t>(2 * sizeof(float)),
                  static_cast<int32_t>(rows));
    AscendC::Gather(tops.values, row_tops, As<uint32_t>(scratch.offsets), 0, rows);
    AscendC::Gather(tops.indices, As<int32_t>(row_tops), As<uint32_t>(scratch.offsets), sizeof(float), rows);
    AscendC::Adds(tops.indices, tops.indices, block_.first_column + static_cast<int32_t>(first_column),
                  static_cast<int32_t>(rows));
    MergeMatches(scratch.temporaries, block_.own.rows, tops, rows);
  }

  const BlockPairs& pairs_;
  const MatchBlock& block_;
  const bool may_have_nan_;
};

}  // namespace cannery
