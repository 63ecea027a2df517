#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// What TileHypotGrad takes.
constexpr ScratchTiles kHypotGradScratch = {2, 2};
constexpr ScratchTiles kHypotGradScratchOfHalves = {3, 4};

struct HypotGradTiling {
  ElementwiseTiling loop;
};

}  // namespace cannery
