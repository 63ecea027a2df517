// Lets all cores of a launch wait for each other, on every chip.
//
// The kernel declares KERNEL_TYPE_MIX_AIV_1_0, which the hardware form of SyncAll needs. CANN's build ignores
// that type on ascend310p. Tiling sets Plan::syncs_cores.
#pragma once

#include "arena.h"

namespace cannery {

// ascend310p has only the software form of SyncAll. It needs this many words of the workspace, and of UB.
constexpr uint32_t kBarrierWords = kBankLanes;

// A kernel that keeps a block for each core has room for this many, and its tiling starts no more.
constexpr uint32_t kMaxCores = 128;

#ifdef __NPU_ARCH__
class CoreBarrier {
 public:
  // The barrier takes the first kBarrierWords of `workspace`, and `flags` for as long as it is used.
  __aicore__ inline CoreBarrier(GM_ADDR workspace, const Tile<int32_t>& flags)
      : counters_(GlobalAt<int32_t>(workspace)), flags_(flags) {
#if __NPU_ARCH__ == 2002  // Every core must clear all the counters.
    ordered::Duplicate(flags, 0, kBarrierWords);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the zeros
    AscendC::DataCopy(counters_, flags, kBarrierWords);
#endif
  }

  // Returns once all cores have called it, and all their earlier stores have reached GM.
  __aicore__ inline void Wait() const {
    AscendC::PipeBarrier<PIPE_ALL>();  // for this core's stores
    if (AscendC::GetBlockNum() == 1) return;
#if __NPU_ARCH__ == 2002
    AscendC::SyncAll(counters_, flags_, static_cast<int32_t>(AscendC::GetBlockNum()));  // for the other cores
#else
    AscendC::SyncAll();  // for the other cores
#endif
  }

 private:
  const AscendC::GlobalTensor<int32_t> counters_;
  const Tile<int32_t> flags_;
};
#endif

}  // namespace cannery
