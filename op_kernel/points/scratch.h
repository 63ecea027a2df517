// The UB of point_pairs.h. For host and kernel.
#pragma once

#include "../boxes/pair_scratch.h"
#include "points_tiling.h"

namespace cannery {

constexpr TileBudget kPointInBoxTiles = {2, 2};

// These tiles last for the whole kernel.
struct PointPairsScratch {
  CANNERY_HOST_DEVICE PointPairsScratch(Arena& arena, const PointsTiling& tiling)
      : boxes(arena, tiling.box.fields, tiling.table_lanes, kBlockPoints),
        point_offsets(arena.Take<int32_t>(kBlockPoints)),
        points(arena, tiling.coordinates(), kBlockPoints) {}

  ShapeTable boxes;
  Tile<int32_t> point_offsets;  // Where each point starts in raw points, in bytes.
  TileArray points;             // x, y and perhaps z.
};

// The points as they lie in GM.
CANNERY_HOST_DEVICE Tile<float> TakeRawPoints(Arena arena, const PointsTiling& tiling) {
  return arena.Take(tiling.point_columns * kBlockPoints);
}

// What PointInBox needs for `lanes` pairs.
struct PointTestScratch {
  CANNERY_HOST_DEVICE PointTestScratch(Arena& arena, uint32_t lanes)
      : inside(arena.Take<uint8_t>(RoundUp(lanes / 32, kBankLanes))),
        within(arena.Take<uint8_t>(RoundUp(lanes / 32, kBankLanes))),
        temporaries(arena.TakeLanes(kPointInBoxTiles, lanes)) {}

  Tile<uint8_t> inside;
  Tile<uint8_t> within;
  TileLanes temporaries;  // These are free once `inside` is set.
};

struct PointGridScratch {
  CANNERY_HOST_DEVICE PointGridScratch(Arena& arena, const PointsTiling& tiling)
      : test(arena, tiling.grid_rows * kRepeatLanes),
        point_blocks(arena, tiling.coordinates(), RoundUp(tiling.grid_rows * kBlockLanes, kBankLanes)) {}

  PointTestScratch test;
  TileArray point_blocks;  // A block for each row.
};

}  // namespace cannery
