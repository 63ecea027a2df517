#pragma once

#include "boxes/grad_out_view.h"
#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

#define BOXES_OVERLAP_GRAD_PAIRWISE 0
#define BOXES_OVERLAP_GRAD_ALIGNED 1

namespace cannery {

// Every region leaves the sums of its rows and of its columns in the workspace. For one side, their shape is
// [derivatives][regions of the other side][boxes of all batches].
struct PartialSumsLayout {
  uint64_t first;  // In floats.
  uint32_t step;   // The final merge takes this many boxes at a time, a multiple of kBlockLanes.
};

struct BoxesOverlapGradTiling {
  GradOutView grad_out;
  BoxLayout layout;
  Measure measure;
  uint32_t grads;  // How many of the BoxGrads the call has.
  AlignedTiling aligned;

  PairsTiling pairs;
  BlockCuts cuts;
  uint32_t sum_pitch;  // Floats from one derivative to the next in the sums of a block.
  PartialSumsLayout a;
  PartialSumsLayout b;
};

}  // namespace cannery
