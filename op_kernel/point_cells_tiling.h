#pragma once

#include "common/arena.h"

namespace cannery {

// The axes are x, y and z.
struct VoxelGrid {
  float low[3];
  float size[3];
  int32_t cells[3];
  int32_t key_strides[3];  // A key's bits are kFirstCellKey plus the cell's coordinates times these.
};

// Keys start at the smallest normal float, since a sort may flush subnormals to 0.
constexpr int32_t kFirstCellKey = 0x00800000;
constexpr int32_t kOutsideGridKey = 0x7f800000;  // Infinity.

struct PointCellsTiling {
  VoxelGrid grid;
  uint64_t points;
  uint32_t columns;
  uint32_t lanes;  // Points in a tile.
  uint32_t scratch_floats;
};

struct PointCellsScratch {
  CANNERY_HOST_DEVICE PointCellsScratch(Arena& arena, uint32_t lanes, uint32_t columns)
      : points(arena.Take(lanes * columns)),
        cells(arena.Take<int32_t>(3 * lanes)),
        keys(arena.Take<int32_t>(lanes)),
        offset(arena.Take(lanes)),
        row_offsets(arena.Take<int32_t>(lanes + kRepeatLanes)),
        nearest(arena.Take(lanes)),
        below(arena.Take(lanes)),
        inside(arena.Take<uint8_t>(lanes / 16)),
        passes(arena.Take<uint8_t>(lanes / 16)) {}

  Tile<float> points;
  Tile<int32_t> cells;  // z, y and x, a tile each.
  Tile<int32_t> keys;
  Tile<float> offset;            // Each point's distance from the grid's low side, along one axis.
  Tile<int32_t> row_offsets;     // Where each point starts in `points`, in bytes.
  Tile<float> nearest, below;    // The temporaries of ExactFloor.
  Tile<uint8_t> inside, passes;  // Masks: of all tests so far, and of the latest.
};

}  // namespace cannery
