// Sizes a kernel's scratch by running the kernel's own layout (op_kernel/common/arena.h) in counting mode.
#pragma once

#include "../../op_kernel/common/arena.h"
#include "plan.h"

namespace cannery {

// The floats of UB that `lay_out(Arena&)` needs. Stages that take from copies of the arena overlap, so only
// the largest of them counts.
template <class LayOut>
uint32_t ScratchFloats(const LayOut& lay_out) {
  uint64_t peak = 0;
  Arena arena(Tile<float>{&peak, 0, kNeverFits});
  lay_out(arena);
  return static_cast<uint32_t>(CeilDiv(peak, sizeof(float)));
}

inline bool FitsUb(uint64_t floats, const Chip& chip) { return floats * sizeof(float) <= chip.ub_bytes; }

// The largest multiple of `step` up to `limit` for which `fits` holds, or 0. Whatever is smaller than
// something that fits must fit too.
template <class Fits>
uint32_t LargestThatFits(uint32_t step, uint32_t limit, const Fits& fits) {
  uint32_t low = 0, high = limit / step;
  while (low < high) {
    const uint32_t middle = high - (high - low) / 2;
    if (fits(middle * step)) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low * step;
}

}  // namespace cannery
