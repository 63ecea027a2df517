// The limits of the pair engine, and the plan that the host makes for it. For host and kernel.
#pragma once

#include "../common/sizes.h"
#include "../common/ub_geometry.h"

namespace cannery {

// A block of pairs keeps the shapes of both sides in one table of at most this many lanes.
constexpr uint32_t kBlockShapes = 1024;

// Culling numbers the pairs of a block in 16 bits.
constexpr uint32_t kBlockPairs = 65536;
// Culling gives each shape of the shorter side a repeat of its own, all in one instruction.
constexpr uint32_t kBlockShortSide = 248;

// A block is culled if at most one pair in kSparseShare is near, and at most kMaxNearWords of its words of
// kWordPairs pairs hold a near pair.
constexpr uint32_t kSparseShare = 10;
constexpr uint32_t kMaxNearWords = 1280;
constexpr uint32_t kWordPairs = 16;

// How much room one kind of shape needs.
struct ShapeSizes {
  uint32_t columns;          // Floats that one shape has in GM.
  uint32_t fields;           // Floats that it has once it is prepared.
  TileBudget prepare_tiles;  // The temporaries of the shape's Prepare.
  TileBudget bounds_tiles;   // The temporaries of its Bounds.
};

struct PairsTiling {
  CANNERY_HOST_DEVICE uint32_t tile_lanes() const { return grid_rows * kRepeatLanes; }

  ShapeSizes a;
  ShapeSizes b;
  TileBudget formula_tiles;
  uint32_t table_lanes;   // At most kBlockShapes.
  uint32_t grid_rows;     // A grid is this many shapes of a against kRepeatLanes shapes of b.
  uint32_t list_lanes;    // A list holds this many pairs, and never more than a grid.
  uint32_t arena_floats;  // The UB of the engine.
  uint32_t own_floats;    // The UB that the kernel keeps for itself.
};

struct AlignedTiling {
  ShapeSizes shape;
  TileBudget formula_tiles;
  uint32_t tile_lanes;
  uint32_t arena_floats;  // The UB of the engine.
  uint32_t own_floats;    // The UB that the kernel keeps for itself.
  uint32_t step;          // Pairs in one tile, at most tile_lanes.
  uint64_t pairs;
};

// One axis of a call is cut into regions, which go to different cores. A region is cut into blocks, which its
// core takes in turn. The last region, and the last block of a region, may be shorter.
struct AxisCut {
  uint64_t length;
  uint64_t region;
  uint32_t regions;
  uint32_t block;
};

struct BlockCuts {
  uint64_t batches;
  uint32_t block_batches;  // Batches share a block only if each fits it whole.
  AxisCut rows;
  AxisCut columns;
};

}  // namespace cannery
