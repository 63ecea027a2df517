#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// What TileHypotGrad takes.
constexpr TileBudget kHypotGradScratch = {2, 2};
constexpr TileBudget kHypotGradScratchOfHalves = {3, 4};

struct HypotGradTiling {
  ElementwiseTiling loop;
};

}  // namespace cannery
