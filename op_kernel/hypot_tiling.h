#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// The temporaries that TileHypot takes.
constexpr TileBudget kHypotScratch = {2, 3};
constexpr TileBudget kHypotScratchOfHalves = {3, 2};

struct HypotTiling {
  ElementwiseTiling loop;
};

}  // namespace cannery
