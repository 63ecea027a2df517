// The UB that pair_matrix.h needs beside the pair engine. For host and kernel.
#pragma once

#include "pair_scratch.h"

namespace cannery {

// Results are stored from one tile of a queue while the next one is computed.
constexpr uint32_t kResultTiles = 2;

// Such a tile holds a grid, or at least one whole row of a block.
CANNERY_HOST_DEVICE uint32_t ResultLanes(const PairsTiling& tiling) {
  return Max(tiling.tile_lanes(), tiling.table_lanes);
}

// A copy to GM must start on a block of UB, so each hit is spread over a block of its own.
CANNERY_HOST_DEVICE Tile<float> TakeHitBlocks(Arena beside_hits, const PairsTiling& tiling) {
  return beside_hits.Take(tiling.list_lanes * kBlockLanes);
}

// What a culled block holds between its hits, if some of its shapes are not finite.
struct NanRowsScratch {
  CANNERY_HOST_DEVICE explicit NanRowsScratch(Arena arena)
      : finite_rows(arena.Take(kBlockShapes)),
        nan_rows(arena.Take(kBlockShapes)),
        temporaries(arena.TakeLanes(TileBudget{2, 1}, kBlockShapes)) {}

  Tile<float> finite_rows;  // Rows of 0, with NaN in the columns that are not finite.
  Tile<float> nan_rows;
  TileLanes temporaries;
};

}  // namespace cannery
