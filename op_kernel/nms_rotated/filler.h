// Boxes travel between cores in whole blocks of lanes. A box of no area fills the lanes that are left over.
#pragma once

#include "../common/tile.h"
#include "bit_words.h"

namespace cannery {

// Clears the areas after the first `count` up to the end of their block, and returns that end.
__aicore__ inline uint32_t FillUpBlock(const Tile<float>& sizes, uint32_t count) {
  const uint32_t used = count % kBlockLanes;
  if (used == 0) return count;
  uint64_t unused[2] = {FirstBits(kBlockLanes) & ~FirstBits(used), 0};
  ordered::Duplicate(sizes[count - used], 0.0f, unused, 1, 1, 8);
  return count - used + kBlockLanes;
}

}  // namespace cannery
