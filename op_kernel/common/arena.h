// UB that the stages of a kernel use in turn, each for its own buffers.
#pragma once

#include "copy.h"
#include "kernel_operator.h"
#include "sizes.h"
#include "tile.h"
#include "tile_types.h"

namespace cannery {

// Passed by value, like TileLanes: what a function takes is free again when it returns.
class Arena {
 public:
  __aicore__ inline Arena() {}

  // Claims `floats` of UB. Claim a multiple of kBankLanes in every buffer before this one, too.
  __aicore__ inline Arena(AscendC::TPipe& pipe, uint32_t floats) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, floats * sizeof(float));
    base_ = buffer.Get<float>();
  }

  // The length is in floats whatever T is. Multiples of kBankLanes keep the next buffer even.
  template <class T = float>
  __aicore__ inline Tile<T> Take(uint32_t floats) {
    used_ += floats;
    return As<T>(base_[used_ - floats]);
  }

  // Makes the next buffer odd if it would have been even, and the other way round.
  __aicore__ inline void SwitchBanks() { used_ += kRepeatLanes; }

  __aicore__ inline TileLanes TakeLanes(TileBudget budget, uint32_t capacity) {
    return TileLanes(Take((budget.even + budget.odd) * capacity + kBankLanes), budget.even, capacity);
  }

 private:
  Tile<float> base_;
  uint32_t used_ = 0;
};

// 0, 1, 2... up to `count`, a multiple of kRepeatLanes. Doubling needs far fewer steps than CreateVecIndex.
__aicore__ inline void FillRamp(const Tile<int32_t>& ramp, uint32_t count) {
  for (int32_t i = 0; i < static_cast<int32_t>(kBlockLanes); ++i) ramp.SetValue(i, i);
  WaitFor<AscendC::HardEvent::S_V>();  // for the first block
  for (uint32_t done = kBlockLanes; done < count; done *= 2) {
    AscendC::Adds(ramp[done], ramp, static_cast<int32_t>(done),
                  static_cast<int32_t>(Min(done, count - done)));
  }
}

}  // namespace cannery
