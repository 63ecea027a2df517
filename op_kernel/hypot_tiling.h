#pragma once

#include "common/elementwise_tiling.h"

namespace cannery {

// What TileHypot takes.
constexpr ScratchTiles kHypotScratch = {2, 3};
constexpr ScratchTiles kHypotScratchOfHalves = {3, 4};

struct HypotTiling {
  ElementwiseTiling loop;
};

}  // namespace cannery
