#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// One of each kind for RaggedPair; the rest for the merge.
constexpr TileBudget kPairReduceScratch = {2, 3};

enum class PairMerge : uint32_t { kSum, kProd, kMax, kMin };

struct PairReduceTiling {
  ElementwiseTiling loop;
  PairMerge merge;
};

}  // namespace cannery
