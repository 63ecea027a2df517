#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// The merge takes one even and two odd temporaries. The RaggedPairs of values and of indices keep the rest.
constexpr TileBudget kPairArgReduceScratch = {4, 4};

struct PairArgReduceTiling {
  ElementwiseTiling loop;
  uint32_t largest;
};

}  // namespace cannery
