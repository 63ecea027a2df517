#pragma once

#include "boxes/pairs_tiling.h"
#include "common/core_barrier.h"
#include "formulas/box_layout.h"

#define OVERLAPPING_PAIRS_BOXES 0
#define OVERLAPPING_PAIRS_QUADS 1

namespace cannery {

// The kernel holds the indices of boxes in floats, which are exact up to here.
constexpr uint32_t kMaxPairBoxes = 1u << 24;

// b is cut into chunks, and those are gathered in pages. The bounds of each are an entry of 4 floats.
constexpr uint32_t kChunkShapes = 256;
constexpr uint32_t kPageChunks = 256;
constexpr uint32_t kEntryFloats = 4;

// The workspace holds the barrier, a count for each core, then the entries of the chunks, then the three
// lists of rows, columns and values. Each list has a slab for each core.
struct OverlappingPairsTiling {
  CANNERY_HOST_DEVICE uint32_t chunks() const { return skips_chunks ? CeilDiv(columns, kChunkShapes) : 0; }
  CANNERY_HOST_DEVICE uint32_t pages() const { return CeilDiv(chunks(), kPageChunks); }

  // In floats from the start of the workspace.
  CANNERY_HOST_DEVICE uint64_t first_entry() const {
    return kBarrierWords + RoundUp(cores * kBlockLanes, kBankLanes);
  }
  CANNERY_HOST_DEVICE uint64_t first_of_list(uint32_t list) const {
    return first_entry() + pages() * kPageChunks * kEntryFloats + list * slab * cores;
  }

  BoxLayout layout;
  Measure measure;
  float threshold;
  bool skips_chunks;  // Whether b is long enough to find the bounds of its chunks first.
  PairsTiling pairs;
  uint32_t rows;
  uint32_t columns;
  uint32_t cores;
  uint32_t core_rows;      // The rows of a core's region.
  uint32_t core_columns;   // Its columns. They are split only among cores that have a single row.
  uint32_t band_rows;      // The most rows in a band.
  uint32_t block_columns;  // The columns that a band is measured against at once.
  uint32_t band_capacity;  // The pairs of a band that UB holds.
  uint64_t entries;        // The length of each output list.
  uint64_t slab;           // The first length of each core's slab, in pairs.
};

}  // namespace cannery
