#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// One even and two odd tiles for the merge; the rest for the RaggedPair of values and that of 64-bit indices.
constexpr TileBudget kPairArgReduceScratch = {4, 4};

struct PairArgReduceTiling {
  ElementwiseTiling loop;
  uint32_t largest;
};

}  // namespace cannery
