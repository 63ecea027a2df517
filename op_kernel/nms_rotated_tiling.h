#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

namespace cannery {

// A round keeps or drops at most so many consecutive boxes. They are the columns of its blocks of pairs.
constexpr uint32_t kRoundBoxes = 768;
// A block of so many columns can have at most so many rows.
constexpr uint32_t kRoundRows = kBlockPairs / kRoundBoxes / kBlockLanes * kBlockLanes;
// A mask has one bit for each box of a round.
constexpr uint32_t kMaskFloats = kRoundBoxes / 32;

static_assert(kMaskFloats % kBlockLanes == 0, "every mask must start on a block");
static_assert(kRoundBoxes + kRoundRows <= kBlockShapes, "rows and columns must fit one table");

// The workspace is counted in 32-bit words. It starts with the masks of two rounds, which the rounds use in
// turn. After them, each core has its list of kept labels and then its list of kept boxes.
struct NmsRotatedTiling {
  BoxLayout layout;
  PairsTiling pairs;
  float threshold;
  uint32_t boxes;
  uint32_t max_kept;
  uint32_t round_boxes;
  uint32_t share;  // A core looks after so many boxes of each round.
  bool has_labels;
  uint64_t round_mask_words;  // A round has a mask for each core, and then one for each of its boxes.
  uint64_t list_length;       // A core's lists have room for so many boxes.
  uint64_t list_words;
};

}  // namespace cannery
