// Indices are int32_t in a kernel, and int64_t in its results.
#pragma once

#include "arena.h"

namespace cannery {

// Room to widen up to `lanes` indices.
struct WideIndices {
  CANNERY_HOST_DEVICE WideIndices(Arena& arena, uint32_t lanes)
      : indices(arena.Take<int64_t>(2 * lanes)),
        offsets(arena.Take<int32_t>(lanes)),
        high_words(arena.Take<int32_t>(lanes)) {}

#ifdef __NPU_ARCH__
  // Fills `indices` with `count` indices that are -1 or more. `ramp` is 0, 1, 2... and as long.
  __aicore__ inline void Widen(const Tile<int32_t>& narrow, [[maybe_unused]] const Tile<int32_t>& ramp,
                               uint32_t count) const {
#if __NPU_ARCH__ == 2002  // ascend310p has no cast to int64_t, so it places the two words of each index.
    const Tile<uint32_t> words = As<uint32_t>(indices);
    ordered::Muls(offsets, ramp, static_cast<int32_t>(sizeof(int64_t)), static_cast<int32_t>(count));
    AscendC::Mins(high_words, narrow, 0, static_cast<int32_t>(count));
    WaitForVector();  // for the offsets
    AscendC::Scatter(words, As<uint32_t>(narrow), As<uint32_t>(offsets), 0, count);
    WaitForVector();  // for the low words, which share their blocks with the high ones
    AscendC::Scatter(words, As<uint32_t>(high_words), As<uint32_t>(offsets), sizeof(int32_t), count);
#else
    ordered::Cast(indices, narrow, AscendC::RoundMode::CAST_NONE, count);
#endif
  }
#endif

  Tile<int64_t> indices;
  Tile<int32_t> offsets;
  Tile<int32_t> high_words;
};

}  // namespace cannery
