// The UB of locate_points, beside that of PointPairs. For host and kernel.
#pragma once

#include "../common/wide_indices.h"
#include "../points/scratch.h"

namespace cannery {

constexpr uint32_t kCellsPerSide = 64;
constexpr uint32_t kMaxLinks = 6144;

// The lists of boxes of all cells. They last as long as a block of boxes.
struct CellLists {
  CANNERY_HOST_DEVICE CellLists(Arena& arena, bool wanted)
      : heads(arena.Take<int32_t>(wanted ? kCellsPerSide * kCellsPerSide : 0)),
        links(arena.Take<int32_t>(wanted ? kMaxLinks : 0)) {}

  Tile<int32_t> heads;
  Tile<int32_t> links;
};

struct CellSortScratch {
  CANNERY_HOST_DEVICE CellSortScratch(Arena arena, uint32_t table_lanes)
      : bounds(arena, kBoundSides, table_lanes),
        cells(arena, kBoundSides, table_lanes),
        temporaries(arena.TakeLanes(TileBudget{2, 4}, table_lanes)) {}

  TileArray bounds;
  TileArray cells;  // The cells of the bounds, as int32.
  TileLanes temporaries;
};

// Each lane walks the list of its point's cell.
struct CellWalkScratch {
  CANNERY_HOST_DEVICE CellWalkScratch(Arena arena, const PointsTiling& tiling)
      : test(arena, kBlockPoints),
        links(arena.Take<int32_t>(kBlockPoints)),
        box_bits(arena.Take<int32_t>(kBlockPoints)) {
    arena.SwitchBanks();
    box_offsets = arena.Take<int32_t>(kBlockPoints);
    fields = TileArray(arena, tiling.box.fields, kBlockPoints);
  }

  PointTestScratch test;
  Tile<int32_t> links;
  Tile<int32_t> box_bits;  // The bits of a link that name its box.
  Tile<int32_t> box_offsets;
  TileArray fields;
};

struct GridSearchScratch {
  CANNERY_HOST_DEVICE GridSearchScratch(Arena arena, const PointsTiling& tiling)
      : grid(arena, tiling), holders(arena.Take(tiling.grid_rows * kRepeatLanes)) {}

  PointGridScratch grid;
  Tile<float> holders;  // For each row, the lowest box so far among those of each lane.
};

// Merging a block's results with the earlier ones, and storing them.
struct LocatedScratch {
  CANNERY_HOST_DEVICE explicit LocatedScratch(Arena arena)
      : earlier(arena.Take(kBlockPoints)),
        found(arena.Take<uint8_t>(kBankLanes)),
        indices(arena.Take<int32_t>(kBlockPoints)),
        wide(arena, kBlockPoints) {}

  Tile<float> earlier;
  Tile<uint8_t> found;
  Tile<int32_t> indices;
  WideIndices wide;
};

// The lowest box that holds each point of a block.
CANNERY_HOST_DEVICE Tile<float> TakeLowest(Arena& arena) { return arena.Take(kBlockPoints); }

}  // namespace cannery
