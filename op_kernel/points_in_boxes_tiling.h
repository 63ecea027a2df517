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

// What it takes to turn bits into bytes.
struct ByteConstants {
  CANNERY_HOST_DEVICE explicit ByteConstants(Arena& arena)
      : ones(arena.Take(kRepeatLanes)), box_lanes(arena.Take<uint64_t>(kRepeatLanes)) {}

  Tile<float> ones;          // A repeat of halves that are 1.
  Tile<uint64_t> box_lanes;  // For short rows: the bits of the lanes that hold a box, for two rows.
};

}  // namespace cannery
