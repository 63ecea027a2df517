// The strategy for a dense block: it reduces each tile of results along both axes.
#pragma once

#include "../boxes/block_pairs.h"
#include "matches.h"

namespace cannery {

class TileMatcher {
 public:
  __aicore__ inline TileMatcher(const BlockPairs& pairs, const MatchBlock& block)
      : pairs_(pairs), block_(block) {}

  // Takes the results of a tile of at most kRepeatLanes columns, which are in own.values.
  __aicore__ inline void Take(const PairTile& tile) const {
    const MatchScratch& own = block_.own;
    const auto pitch = static_cast<uint8_t>(tile.pitch / kBlockLanes);
    ordered::WholeReduceMax(own.row_tops[2 * tile.first_row], own.values, static_cast<int32_t>(tile.columns),
                            static_cast<int32_t>(tile.rows), 1, 1, pitch);

    const Stack all_rows = StackOf(0, tile.rows, 0);
    const Matches columns{own.columns.values[tile.first_column], own.columns.indices[tile.first_column]};
    ImproveByRows(ColumnTopScratch(pairs_.spare(), pairs_.tiling()), columns, tile.columns,
                  {own.values, 1, pitch}, tile.columns, {&all_rows, 1}, pairs_.ramp(),
                  block_.first_row + tile.first_row);
    if (tile.first_row + tile.rows == pairs_.block().rows) TakeRowTops(tile.first_column);
  }

 private:
  // Offers each row its top among the columns from `first_column` on, once all rows have one.
  __aicore__ inline void TakeRowTops(uint32_t first_column) const {
    const uint32_t rows = pairs_.block().rows;
    const RowTopScratch scratch(pairs_.spare());
    const Tile<float>& row_tops = block_.own.row_tops;
    const Matches& tops = scratch.tops;
    ordered::Muls(scratch.offsets, pairs_.ramp(), static_cast<int32_t>(2 * sizeof(float)),
                  static_cast<int32_t>(rows));
    ordered::Gather(tops.values, row_tops, As<uint32_t>(scratch.offsets), 0, rows);
    AscendC::Gather(tops.indices, As<int32_t>(row_tops), As<uint32_t>(scratch.offsets), sizeof(float), rows);
    ordered::Adds(tops.indices, tops.indices, block_.first_column + static_cast<int32_t>(first_column),
                  static_cast<int32_t>(rows));
    MergeMatches(scratch.temporaries, block_.own.rows, tops, rows);
  }

  const BlockPairs& pairs_;
  const MatchBlock& block_;
};

}  // namespace cannery
