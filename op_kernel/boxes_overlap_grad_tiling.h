#pragma once

#include "boxes/box_budget.h"
#include "boxes/incoming_view.h"
#include "formulas/box_rates.h"

#define BOXES_OVERLAP_GRAD_PAIRWISE 0
#define BOXES_OVERLAP_GRAD_ALIGNED 1

namespace cannery {

// The rates of a tile of pairs with their temporaries, and the temporaries of ColumnGradients.
constexpr TileBudget kRateTiles = {9, 20};
constexpr TileBudget kColumnGradientTiles = {3, 4};

// The last step adds up this many partial sums at a time, for at most this many boxes.
constexpr uint32_t kMergeFloats = kCullFloats;
constexpr uint32_t kMaxMergedBoxes = 640;

// Every region leaves the sums of its rows and of its columns in the workspace. For one side these are
// [rates][regions of the other side][boxes of all batches].
struct PartialSumsLayout {
  uint64_t first;  // In floats.
  uint32_t step;   // The last step takes this many boxes at a time, a multiple of kBlockLanes.
};

struct BoxesOverlapGradTiling {
  IncomingView incoming;
  uint32_t own_floats;  // UB beside the pairs: the sums of a block, or the GradientWriter of aligned pairs.
  AlignedPairsTiling aligned;

  BoxPairsTiling pairs;
  BoxBlocks blocks;
  uint32_t sum_pitch;  // From one rate to the next in the sums of a block.
  PartialSumsLayout a;
  PartialSumsLayout b;
};

}  // namespace cannery
