// The part of the pair engine that is the same for all kinds of shape: its UB, and the cut of a block into
// tiles. ShapePairs adds the rest.
#pragma once

#include "../common/ramp.h"
#include "finite_shapes.h"
#include "pair_block.h"

namespace cannery {

class BlockPairs {
 public:
  __aicore__ inline const PairsTiling& tiling() const { return tiling_; }
  __aicore__ inline const ShapeTable& table() const { return table_; }
  // 0, 1, 2... up to kBlockShapes.
  __aicore__ inline const Tile<int32_t>& ramp() const { return table_.ramp; }
  __aicore__ inline const PairBlock& block() const { return block_; }
  __aicore__ inline const BlockRuns& runs() const { return runs_; }

  // Which shapes CullFinite has found to be finite.
  __aicore__ inline FiniteShapes finite_rows() const { return {table_.finite_rows, runs_.a.count}; }
  __aicore__ inline FiniteShapes finite_columns() const { return {table_.finite_columns, runs_.b.count}; }

  // A kernel may borrow this between calls of the engine, which overwrite it. While NextHits has more to
  // give, only NearList(spare()).rest is free.
  __aicore__ inline const Arena& spare() const { return arena_; }

  // Makes a block of two runs of the table, which the kernel has filled itself. Both start on a multiple of
  // kBlockLanes. The rows may be among the columns; otherwise the padding of neither may reach the other.
  __aicore__ inline void Choose(ShapeRun rows, ShapeRun columns) {
    block_ = {1, rows.count, columns.count, false};
    runs_ = BlockRuns(rows, columns);
  }

  // Moves `tile` on to the next one, or returns false after the last. Start with an empty PairTile.
  // `max_columns` is a multiple of kRepeatLanes. `shortest` is as for BlockWalk.
  __aicore__ inline bool NextTile(PairTile& tile, uint32_t max_columns = kBlockShapes,
                                  uint32_t shortest = 1) const {
    tile.first_row += tile.rows;
    if (tile.first_row == runs_.a.count) {
      tile.first_row = 0;
      tile.first_column += tile.columns;
      if (tile.first_column == block_.columns) return false;
    }
    const uint32_t rows = runs_.a.count - tile.first_row, columns = block_.columns - tile.first_column;
    if (UsesGrids()) {
      tile.columns = PlaceCut(kRepeatLanes, columns, shortest);
      tile.pitch = kRepeatLanes;
      tile.rows = CeilDiv(rows, CeilDiv(rows, tiling_.grid_rows));
    } else {
      tile.columns = PlaceCut(Min(max_columns, tiling_.list_lanes), columns, shortest);
      tile.pitch =
          block_.packed && tile.columns == block_.columns ? columns : RoundUp(tile.columns, kBlockLanes);
      tile.rows = PlaceCut(tiling_.list_lanes / tile.pitch, rows, tile.columns < shortest ? shortest : 1);
    }
    return true;
  }

 protected:
  __aicore__ inline BlockPairs(AscendC::TPipe& pipe, const PairsTiling& tiling)
      : tiling_(tiling), arena_(pipe, tiling.arena_floats), table_(arena_, tiling) {
    FillRamp(table_.ramp, kBlockShapes);
  }

  // A grid needs no gathers, which pays unless most of its lanes or rows would stay empty.
  __aicore__ inline bool UsesGrids() const {
    constexpr uint32_t kMinGridPairs = 400, kMinGridColumns = 28;
    const uint32_t columns = Min(block_.columns, kRepeatLanes);
    return block_.batches == 1 && columns >= kMinGridColumns && columns * block_.rows >= kMinGridPairs;
  }

  const PairsTiling tiling_;
  Arena arena_;
  const ShapeTable table_;
  PairBlock block_;
  BlockRuns runs_;
};

}  // namespace cannery
