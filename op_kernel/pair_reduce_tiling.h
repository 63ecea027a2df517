#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// RaggedPair keeps one even and one odd temporary. The merge takes the rest.
constexpr TileBudget kPairReduceScratch = {2, 3};

enum class PairMerge : uint32_t { kSum, kProd, kMax, kMin };

struct PairReduceTiling {
  ElementwiseTiling loop;
  PairMerge merge;
};

}  // namespace cannery
