#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

#define BOXES_OVERLAP_PAIRWISE 0
#define BOXES_OVERLAP_ALIGNED 1

namespace cannery {

struct BoxesOverlapTiling {
  BoxLayout layout;
  Measure measure;
  PairsTiling pairs;
  BlockCuts cuts;
  AlignedTiling aligned;
};

}  // namespace cannery
