// The UB that pair_matrix.h needs beside the pair engine. For host and kernel.
#pragma once

#include "pair_scratch.h"

namespace cannery {

// Results are stored from one tile of a queue while the next one is computed.
constexpr uint32_t kResultTiles = 2;

// A copy to GM must start on a block of UB, so each hit is spread over a block of its own.
CANNERY_HOST_DEVICE Tile<float> TakeHitBlocks(Arena beside_hits, const PairsTiling& tiling) {
  return beside_hits.Take(tiling.list_lanes * kBlockLanes);
}

}  // namespace cannery
