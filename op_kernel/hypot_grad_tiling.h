#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// The temporaries that TileHypotGrad takes.
constexpr TileBudget kHypotGradScratch = {1, 2};
constexpr TileBudget kHypotGradScratchOfHalves = {3, 3};

struct HypotGradTiling {
  ElementwiseTiling loop;
};

}  // namespace cannery
