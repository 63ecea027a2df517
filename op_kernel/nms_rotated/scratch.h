// The UB that NMS needs beside the pair engine. For host and kernel.
//
// The engine's table holds the core's own boxes and then the round's candidates. NmsScratch is the kernel's
// own. Every other layout here borrows the engine's spare arena for one step.
#pragma once

#include "../boxes/label_scratch.h"
#include "../common/core_barrier.h"
#include "../common/wide_indices.h"
#include "../nms_rotated_tiling.h"

namespace cannery {

constexpr uint32_t kNmsTableLanes = kOwnBoxes + kMaxCandidates;
constexpr uint32_t kMaskFloats = kPlanes * kBlockLanes;

struct NmsScratch {
  CANNERY_HOST_DEVICE NmsScratch(Arena arena, const PairsTiling& tiling)
      : values(arena.Take(tiling.tile_lanes() + kBankLanes)),
        ranks(arena.Take<int32_t>(kNmsTableLanes)),
        share_masks(arena, kPlanes, kOwnBoxes * kBlockLanes),
        statuses(arena.Take<int32_t>(kMaxCores * kBlockLanes)),
        barrier_flags(arena.Take<int32_t>(kBarrierWords)),
        own_status(arena.Take<int32_t>(kBlockLanes)),
        alive_mask(arena.Take<uint64_t>(kBlockLanes)),
        filled_mask(arena.Take<uint16_t>(kMaskFloats)),
        kept_mask(arena.Take<uint16_t>(kMaskFloats)),
        area_mask(arena.Take<uint16_t>(2 * kMaskFloats)) {}

  Tile<float> values;  // This is longer than a tile, because even a short last row is read as a whole repeat.
  Tile<int32_t> ranks;    // Where each box of the table stands in its image.
  TileArray share_masks;  // For each candidate of the core's share, a bit for each that would drop it.
  Tile<int32_t> statuses;
  Tile<int32_t> barrier_flags;
  Tile<int32_t> own_status;
  Tile<uint64_t> alive_mask;   // The core's own boxes that stay.
  Tile<uint16_t> filled_mask;  // The candidates' lanes that hold a box.
  Tile<uint16_t> kept_mask;    // The candidates that are kept.
  Tile<uint16_t> area_mask;    // Boxes that have an area.
};

// A word of bits for each row of a tile.
CANNERY_HOST_DEVICE Tile<uint64_t> TakeRowWords(Arena arena) { return arena.Take<uint64_t>(2 * kOwnBoxes); }

// Packing boxes of the table.
struct PackScratch {
  CANNERY_HOST_DEVICE PackScratch(Arena arena, uint32_t field_count)
      : offsets(arena.Take<int32_t>(kMaxCandidates)), fields(arena, field_count, kMaxCandidates) {}

  Tile<int32_t> offsets;
  TileArray fields;
};

// Only candidates from plane * kPlaneBits on have bits in a plane, so the planes lie end to end without the
// earlier ones. This is the block of a candidate's mask in a plane. Neighbouring planes differ in parity.
CANNERY_HOST_DEVICE uint32_t MaskBlock(uint32_t plane, uint32_t candidate) {
  return plane * (kMaxCandidates + kRepeatLanes / kBlockLanes - kPlaneBits / 2 * (plane + 1)) + candidate;
}

// Deciding the candidates of a round.
struct SweepScratch {
  CANNERY_HOST_DEVICE explicit SweepScratch(Arena arena)
      : masks(arena.Take<uint16_t>(MaskBlock(kPlanes - 1, kMaxCandidates) * kBlockLanes)),
        masked(arena.Take<uint16_t>(MaskBlock(kPlanes - 1, kMaxCandidates) * kBlockLanes)),
        clear_words(arena.Take<uint8_t>(kMaxCandidates / 4)),
        clear_words_as_half(arena.Take(kMaxCandidates / 2)),
        possible_mask(arena.Take<uint16_t>(kMaskFloats)) {}

  Tile<uint16_t> masks;
  Tile<uint16_t> masked;      // The masks with only the bits of one set of candidates.
  Tile<uint8_t> clear_words;  // A bit for each 32-bit word of a block of `masked`.
  Tile<float> clear_words_as_half;
  Tile<uint16_t> possible_mask;
};

// Turning kept ranks into indices.
constexpr uint32_t kIndicesAtOnce = kBlockShapes;
struct IndexScratch {
  CANNERY_HOST_DEVICE explicit IndexScratch(Arena arena)
      : ranks(arena.Take<int32_t>(kIndicesAtOnce)),
        wide(arena, kIndicesAtOnce),
        unused(arena.Take<int64_t>(2 * kIndicesAtOnce)),
        count(arena.Take<int64_t>(kBlockLanes)) {}

  Tile<int32_t> ranks;
  WideIndices wide;
  Tile<int64_t> unused;
  Tile<int64_t> count;
};

}  // namespace cannery
