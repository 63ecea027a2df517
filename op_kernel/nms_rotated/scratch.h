// The UB that NMS needs beside the pair engine. For host and kernel.
//
// NmsScratch is the kernel's own. Every other layout here borrows the engine's spare arena for one step.
#pragma once

#include "../boxes/pair_scratch.h"
#include "../nms_rotated_tiling.h"

namespace cannery {

constexpr uint32_t kLabelWords = 2;  // A label is an int64_t.

CANNERY_HOST_DEVICE Tile<uint16_t> TakeMasks(Arena& arena, uint32_t count) {
  return arena.Take<uint16_t>(count * kMaskFloats);
}

struct NmsScratch {
  CANNERY_HOST_DEVICE NmsScratch(Arena arena, const PairsTiling& tiling)
      : values(arena.Take(tiling.tile_lanes() + kBankLanes)),
        row_masks(TakeMasks(arena, kRoundRows)),
        dropped_mask(TakeMasks(arena, 1)),
        kept_mask(TakeMasks(arena, 1)),
        staged_labels(arena.Take<int32_t>(kRoundRows * kBlockLanes)),
        staged_boxes(arena.Take(kRoundRows * kBlockLanes)) {}

  Tile<float> values;  // This is longer than a tile, because even a short last row is read as a whole repeat.
  Tile<uint16_t> row_masks;
  Tile<uint16_t> dropped_mask;
  Tile<uint16_t> kept_mask;
  Tile<int32_t> staged_labels;  // A block for each label of the core's share.
  Tile<float> staged_boxes;     // A block for each of its boxes.
};

// A word of bits for each row of a tile.
CANNERY_HOST_DEVICE Tile<uint64_t> TakeRowWords(Arena arena) { return arena.Take<uint64_t>(2 * kRoundRows); }

// Comparing the labels of a block's rows with those of its columns.
struct LabelScratch {
  CANNERY_HOST_DEVICE explicit LabelScratch(Arena arena)
      : row_labels(arena.Take<int32_t>(kLabelWords * kRoundRows)),
        column_labels(arena.Take<int32_t>(kLabelWords * kRoundBoxes)),
        offsets(arena.Take<int32_t>(kRoundBoxes)),
        column_words(arena.Take<int32_t>(kRoundBoxes)),
        equal_masks(TakeMasks(arena, kRoundRows)) {}

  Tile<int32_t> row_labels;
  Tile<int32_t> column_labels;
  Tile<int32_t> offsets;
  Tile<int32_t> column_words;  // The low or the high word of each column's label.
  Tile<uint16_t> equal_masks;
};

// All masks of a round.
struct SweepScratch {
  CANNERY_HOST_DEVICE SweepScratch(Arena arena, uint32_t cores)
      : core_masks(TakeMasks(arena, cores)), box_masks(TakeMasks(arena, kRoundBoxes)) {}

  Tile<uint16_t> core_masks;
  Tile<uint16_t> box_masks;
};

// Storing indices, or a number of them.
struct IndexScratch {
  CANNERY_HOST_DEVICE explicit IndexScratch(Arena arena)
      : indices(arena.Take<int32_t>(kRoundBoxes)),
        wide_indices(arena.Take<int64_t>(2 * kRoundBoxes)),
        count(arena.Take<int64_t>(kBlockLanes)) {}

  Tile<int32_t> indices;
  Tile<int64_t> wide_indices;
  Tile<int64_t> count;
};

}  // namespace cannery
