// Hands out tiles of UB, one after another. The simulator reports any access past the end of a tile, and any
// use of a tile that does not fit its arena.
//
// A layout is a struct whose constructor takes its tiles from an arena. The kernel builds it to get the
// tiles. The host builds the same struct to learn its size (op_host/common/scratch.h), so a layout is C++11:
//
//   struct SumScratch {
//     CANNERY_HOST_DEVICE SumScratch(Arena& arena, uint32_t lanes)
//         : sums(arena.Take(lanes)), counts(arena.Take<int32_t>(lanes)) {}
//     Tile<float> sums;
//     Tile<int32_t> counts;
//   };
#pragma once

#include "host_device.h"
#include "sizes.h"
#include "ub_geometry.h"

#ifdef __NPU_ARCH__
#include "copy.h"
#include "tile.h"
#include "tile_types.h"
#else
#include "counted_tile.h"
#endif

namespace cannery {

// A copy of an arena hands out the same UB again. So stages that run in turn each take their tiles from a
// copy, and a function that is given an arena by value leaves it as it was.
class Arena {
 public:
  CANNERY_HOST_DEVICE Arena() {}

  // Hands out the UB of a tile whose contents are no longer needed.
  template <class T>
  CANNERY_HOST_DEVICE explicit Arena(const Tile<T>& tile) : base_(As<float>(tile)) {}

#ifdef __NPU_ARCH__
  // Claims new UB. The first tile is even if all earlier buffers are multiples of kBankLanes floats long.
  __aicore__ inline Arena(AscendC::TPipe& pipe, uint32_t floats) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, floats * sizeof(float));
    base_ = buffer.Get<float>();
  }
#endif

  // The length is in floats whatever T is. After a multiple of kBankLanes the next tile has the same parity.
  template <class T = float>
  CANNERY_HOST_DEVICE Tile<T> Take(uint32_t floats) {
    used_ += floats;
    return As<T>(SubTile(base_, used_ - floats, floats));
  }

  CANNERY_HOST_DEVICE Arena TakeArena(uint32_t floats) { return Arena(Take(floats)); }

  // Temporaries of `capacity` lanes for a formula. The next tile has the parity of the first even one.
  CANNERY_HOST_DEVICE TileLanes TakeLanes(TileBudget budget, uint32_t capacity) {
    const Tile<float> scratch = Take((budget.even + budget.odd) * capacity + kRepeatLanes);
    SwitchBanks();
    return TileLanes(scratch, budget.even, capacity);
  }

  // Makes the next tile odd if it would have been even, and the other way round.
  CANNERY_HOST_DEVICE void SwitchBanks() { used_ += kRepeatLanes; }

 private:
  Tile<float> base_;
  uint32_t used_ = 0;
};

}  // namespace cannery
