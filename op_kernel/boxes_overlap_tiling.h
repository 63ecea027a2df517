#pragma once

#include "boxes/box_budget.h"

#define BOXES_OVERLAP_PAIRWISE 0
#define BOXES_OVERLAP_ALIGNED 1

namespace cannery {

// Results are stored from one tile while the next is computed.
constexpr uint32_t kResultTiles = 2;

struct BoxesOverlapTiling {
  BoxPairsTiling pairs;
  BoxBlocks blocks;
  AlignedPairsTiling aligned;
};

}  // namespace cannery
