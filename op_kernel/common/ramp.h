// Index vectors.
#pragma once

#include "copy.h"
#include "sizes.h"
#include "tile_types.h"

namespace cannery {

// ramp[i] = i below `count`, a multiple of kRepeatLanes. Doubling needs far fewer steps than CreateVecIndex.
__aicore__ inline void FillRamp(const Tile<int32_t>& ramp, uint32_t count) {
  for (int32_t i = 0; i < static_cast<int32_t>(kBlockLanes); ++i) ramp.SetValue(i, i);
  WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the first block
  for (uint32_t done = kBlockLanes; done < count; done *= 2) {
    ordered::Adds(ramp[done], ramp, static_cast<int32_t>(done),
                  static_cast<int32_t>(Min(done, count - done)));
  }
}

}  // namespace cannery
