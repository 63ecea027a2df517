#pragma once

#include "points/scratch.h"

namespace cannery {

struct PointsInBoxesTiling {
  // The bytes from one row of results to the next in UB.
  CANNERY_HOST_DEVICE uint32_t pitch() const { return RoundUp(pairs.cuts.rows.block, kRepeatLanes); }
  CANNERY_HOST_DEVICE uint32_t result_bytes() const { return pairs.grid_rows * pitch(); }

  PointsTiling pairs;
};

// Results are stored from one tile of a queue while the next one is computed.
constexpr uint32_t kInsideTiles = 2;

// A repeat of halves that are 1.
CANNERY_HOST_DEVICE Tile<uint16_t> TakeOnes(Arena& arena) { return arena.Take<uint16_t>(kBankLanes); }

}  // namespace cannery
