// The UB of overlapping_pairs, beside that of the pair engine. For host and kernel.
#pragma once

#include "../boxes/pair_scratch.h"
#include "../common/wide_indices.h"
#include "../overlapping_pairs_tiling.h"

namespace cannery {

// A pair is three floats, each in a list of its own.
enum PairPart : uint32_t { kRow, kColumn, kValue, kPairParts };

// These tiles last for the whole kernel.
struct FinderScratch {
  CANNERY_HOST_DEVICE FinderScratch(Arena arena, const OverlappingPairsTiling& tiling,
                                    const PairsTiling& pairs)
      : values(arena.Take(pairs.tile_lanes())),
        barrier_flags(arena.Take<int32_t>(kBarrierWords)),
        band(arena, kPairParts, tiling.band_capacity),
        page_entries(arena.Take(RoundUp(tiling.pages() * kEntryFloats, kRepeatLanes))),
        query(arena.Take(kBlockLanes)) {}

  Tile<float> values;  // Of a tile of pairs.
  Tile<int32_t> barrier_flags;
  TileArray band;
  Tile<float> page_entries;
  Tile<float> query;  // The band's bounds, to compare with entries.
};

// Picking the pairs above the threshold from `lanes` values.
struct PickScratch {
  CANNERY_HOST_DEVICE PickScratch(Arena arena, uint32_t lanes)
      : above(arena.Take<uint16_t>(kRepeatLanes)),
        in_tile(arena.Take<uint16_t>(kRepeatLanes)),
        temporaries(arena.TakeLanes(TileBudget{2, 1}, lanes)) {}

  Tile<uint16_t> above;
  Tile<uint16_t> in_tile;
  TileLanes temporaries;
};

struct BandSortScratch {
  CANNERY_HOST_DEVICE BandSortScratch(Arena arena, uint32_t capacity)
      : records{arena.Take(2 * capacity), arena.Take(2 * capacity)},
        offsets(arena.Take<int32_t>(capacity)),
        order(arena.Take<int32_t>(capacity)),
        sorted(arena, kPairParts, capacity) {}

  Tile<float> records[2];
  Tile<int32_t> offsets;
  Tile<int32_t> order;  // Where each sorted pair lies in the band, in bytes.
  TileArray sorted;
};

// Finding the bounds of the chunks of up to kBlockShapes shapes.
struct ChunkBoundsScratch {
  CANNERY_HOST_DEVICE ChunkBoundsScratch(Arena arena, const PairsTiling& tiling)
      : bounds(arena, tiling),
        has_area(arena.Take<uint8_t>(kBankLanes)),
        of_blocks(arena.Take(kBoundSides * kBlockShapes / kBlockLanes)),
        of_repeats(arena.Take(kBankLanes)),
        entries(arena.Take(kBlockShapes / kChunkShapes * kEntryFloats)) {}

  BoundsScratch bounds;
  Tile<uint8_t> has_area;
  Tile<float> of_blocks;
  Tile<float> of_repeats;
  Tile<float> entries;
};

struct PageScratch {
  CANNERY_HOST_DEVICE explicit PageScratch(Arena arena)
      : entries(arena.Take(kPageChunks * kEntryFloats)), mask(arena.Take<uint8_t>(kBankLanes)) {}

  Tile<float> entries;
  Tile<uint8_t> mask;
};

// The counts of all cores, a block each. They stay in the spare arena from the exchange to the end.
CANNERY_HOST_DEVICE Tile<uint64_t> TakeCounts(Arena& arena, uint32_t cores) {
  return arena.Take<uint64_t>(RoundUp(cores * kBlockLanes, kBankLanes));
}

constexpr uint32_t kOutputPairs = 1024;  // The pairs that go to the outputs at once.

struct OutputScratch {
  CANNERY_HOST_DEVICE OutputScratch(Arena arena, uint32_t cores)
      : pieces(arena, kPairParts, kOutputPairs + (cores + 1) * kBlockLanes),
        lane(arena.Take(kOutputPairs)),
        source(arena.Take(kOutputPairs)),
        shifted(arena.Take(kOutputPairs)),
        mask(arena.Take<uint8_t>(kBankLanes)),
        offsets(arena.Take<int32_t>(kOutputPairs)),
        joined(arena, kPairParts, kOutputPairs),
        indices(arena.Take<int32_t>(kOutputPairs)),
        wide{{arena, kOutputPairs}, {arena, kOutputPairs}} {}

  TileArray pieces;  // A block of padding, and then the pieces of the slabs. Each starts on a block.
  Tile<float> lane;
  Tile<float> source;  // Where each pair lies among the pieces.
  Tile<float> shifted;
  Tile<uint8_t> mask;
  Tile<int32_t> offsets;
  TileArray joined;
  Tile<int32_t> indices;
  WideIndices wide[2];
};

}  // namespace cannery
