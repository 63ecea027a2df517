// What TileSummer and HitSummer need to know about the block that they sum.
#pragma once

#include "grad_out.h"
#include "partial_sums.h"

namespace cannery {

struct GradientBlock {
  const MeasureFormula& formula;
  uint32_t grads;
  const GradOut& grad_out;
  const BlockWalk& walk;
  BlockSums of_a;
  BlockSums of_b;
};

}  // namespace cannery
