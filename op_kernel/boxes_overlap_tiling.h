#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

#define BOXES_OVERLAP_PAIRWISE 0
#define BOXES_OVERLAP_ALIGNED 1
#define BOXES_OVERLAP_QUADS_PAIRWISE 2
#define BOXES_OVERLAP_QUADS_ALIGNED 3

namespace cannery {

struct BoxesOverlapTiling {
  BoxLayout layout;
  Measure measure;
  PairsTiling pairs;
  BlockCuts cuts;
  AlignedTiling aligned;
};

}  // namespace cannery
