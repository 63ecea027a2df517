// The UB that the box kernels use, in floats. The host sizes tiles from the figures that the kernels lay out.
#pragma once

#include "../common/ub_geometry.h"
#include "../formulas/box_layout.h"

namespace cannery {

constexpr TileBudget kPrepareTiles = {3, 4};
constexpr TileBudget kBoundsTiles = {2, 5};
constexpr TileBudget kOverlapTiles = {6, 7};

// A prepared box has 7 fields, 2 more in a corner format and 2 more with a volume.
constexpr uint32_t kFootprintFields = 7;
constexpr uint32_t kMaxBoxFields = 11;
constexpr uint32_t kMaxBoxColumns = 7;

// A block of pairs has one table for its boxes of a and of b.
constexpr uint32_t kBlockBoxes = 1024;

// Culling numbers the pairs of a block in 16 bits, and compares each box of the shorter side in a repeat of
// its own.
constexpr uint32_t kBlockPairs = 65536;
constexpr uint32_t kBlockShortSide = 248;

// A block is culled if at most this many of its groups of 16 pairs hold a near pair, and at most one pair in
// kSparseShare is near.
constexpr uint32_t kMaxNearWords = 1280;
constexpr uint32_t kSparseShare = 10;

constexpr uint32_t kPairBitsFloats = kBlockPairs / 32;
constexpr uint32_t kCandidateFloats = kMaxNearWords * kBlockLanes;
constexpr uint32_t kNearListFloats = (kBlockPairs / kSparseShare / 2 / kBankLanes + 1) * kBankLanes;
constexpr uint32_t kCullFloats = 2 * kCandidateFloats + 3 * kPairBitsFloats;

// Culling is the largest stage, so every arena has at least kCullFloats.
static_assert((2 * kMaxBoxColumns + kPrepareTiles.even + kPrepareTiles.odd) * kBlockBoxes + kBankLanes <=
                  kCullFloats,
              "raw boxes, their columns and the preparation's temporaries must fit");

// Beside the fields of both boxes and the formula's own, a list of pairs takes these tiles: the row and
// column of each pair, and its result.
constexpr uint32_t kListTiles = 3;

struct BoxPairsTiling {
  BoxLayout layout;
  Measure measure;
  TileBudget formula_tiles;
  uint32_t fields;
  uint32_t table_lanes;  // At most kBlockBoxes.
  uint32_t arena_floats;
  uint32_t grid_rows;   // A grid is this many boxes of a against kRepeatLanes boxes of b.
  uint32_t list_lanes;  // Pairs in one list.
};

struct AlignedPairsTiling {
  BoxLayout layout;
  Measure measure;
  uint32_t fields;
  uint32_t arena_floats;
  uint32_t tile_lanes;
  uint32_t step;  // Pairs in one tile.
  uint64_t pairs;
};

// How one axis of a call is cut: into regions, which go to different cores, and those into blocks, which a
// core takes in turn. The last region, and the last block of a region, may be shorter.
struct AxisCut {
  uint64_t length;
  uint64_t region;
  uint32_t regions;
  uint32_t block;
};

struct BoxBlocks {
  uint64_t batches;
  uint32_t block_batches;  // More than 1 only if a batch is a single block.
  AxisCut rows;
  AxisCut columns;
};

}  // namespace cannery
