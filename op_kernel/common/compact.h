// Stream compaction on the vector unit.
#pragma once

#include "tile_types.h"

namespace cannery {

// Packs those of the first `count` values whose bit of `mask` is set, and returns their number.
template <class T, class Word>
__aicore__ inline uint32_t Compact(const Tile<T>& packed, const Tile<T>& values, const Tile<Word>& mask,
                                   uint32_t count) {
  uint64_t kept = 0;
  ordered::GatherMask(packed, values, mask, true, count, AscendC::GatherMaskParams(1, 1, 8, 1), kept);
  return static_cast<uint32_t>(kept);
}

}  // namespace cannery
