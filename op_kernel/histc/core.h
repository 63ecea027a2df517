// What every counting strategy has of one core: UB scratch, workspace and the output.
#pragma once

#include "../common/copy.h"
#include "../common/sizes.h"
#include "../common/tile_types.h"
#include "../histc_tiling.h"
#include "kernel_operator.h"

namespace cannery::histc {

using AscendC::HardEvent;
using Words = Tile<int32_t>;
using GlobalWords = AscendC::GlobalTensor<int32_t>;

class Core {
 public:
  __aicore__ inline Core(AscendC::TPipe& pipe, const HistcTiling& tiling, GM_ADDR counts, GM_ADDR workspace)
      : pipe_(pipe),
        tiling_(tiling),
        counts_(GlobalAt<int32_t>(counts)),
        workspace_(GlobalAt<int32_t>(AscendC::GetUserWorkspace(workspace))) {
    // In this order, a 64 KiB row of banks ends after slot 0 and after slot 2.
    pipe.InitBuffer(input_, 1, kSlotWords * sizeof(int32_t));
    slots_ = Allocate(kSlots * kSlotStride);
    masks_ = Allocate(2 * kMaskWords);
    ramp_ = Allocate(kRepeatLanes);
    AscendC::CreateVecIndex(ramp_, 0, kRepeatLanes);
  }

#if __NPU_ARCH__ == 2002
  static constexpr uint32_t kSlotWords = kShortSlot;
#else
  static constexpr uint32_t kSlotWords = kLongSlot;
#endif

  __aicore__ inline Words Allocate(uint32_t words) {
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe_.InitBuffer(buffer, words * sizeof(int32_t));
    return buffer.Get<int32_t>();
  }

  // Slot 0 with 1 or 3, and 2 with 3, have no bank conflicts. Neighbours may be used as one long slot.
  template <class T = int32_t>
  __aicore__ inline Tile<T> Slot(uint32_t slot) const {
    return As<T>(slots_[slot * kSlotStride]);
  }

  __aicore__ inline Tile<uint8_t> Mask(uint32_t mask) const { return As<uint8_t>(masks_[mask * kMaskWords]); }

  // dst[i] = first + i * step, in whole repeats.
  __aicore__ inline void Ramp(const Words& dst, int32_t first, int32_t step, uint32_t count) const {
    AscendC::Muls(dst, ramp_, step, kRepeatLanes);
    AscendC::Adds(dst, dst, first, kRepeatLanes);
    for (uint32_t done = kRepeatLanes; done < count; done *= 2) {
      const uint32_t more = Min(done, RoundUp(count, kRepeatLanes) - done);
      AscendC::Adds(dst[done], dst, static_cast<int32_t>(done) * step, more);
    }
  }

  // Waits until every core has come here and has finished its copies. Slot 3 is lost.
  __aicore__ inline void MeetOthers() {
    const uint32_t cores = AscendC::GetBlockNum();
    if (!has_met_) {
      // The software barrier wants its flags cleared by every core.
      AscendC::Duplicate(Slot(3), 0, cores * kBlockLanes);
      WaitFor<HardEvent::V_MTE3>();  // for the zeros
      AscendC::DataCopy(workspace_, Slot(3), cores * kBlockLanes);
      has_met_ = true;
    }
    AscendC::PipeBarrier<PIPE_ALL>();  // for this core's stores
    AscendC::SyncAll(workspace_, Slot(3), static_cast<int32_t>(cores));
  }

  __aicore__ inline GlobalWords SharedExtremes() const { return workspace_[kExtremesAt]; }

  __aicore__ inline GlobalWords WorkspaceOf(uint64_t core) const {
    return workspace_[kOwnWordsAt + core * tiling_.own_words];
  }

  __aicore__ inline const HistcTiling& tiling() const { return tiling_; }
  __aicore__ inline const GlobalWords& counts() const { return counts_; }
  __aicore__ inline AscendC::TQue<AscendC::TPosition::VECIN, 1>& input() { return input_; }

 private:
  static constexpr uint32_t kSlotStride = kSlotWords + kRepeatLanes;

  AscendC::TPipe& pipe_;
  const HistcTiling& tiling_;
  GlobalWords counts_, workspace_;
  Words slots_, masks_, ramp_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> input_;
  bool has_met_ = false;
};

// Adds all `parts` consecutive stretches of `words` into the first. `parts` is a power of two.
__aicore__ inline void FoldByHalves(const Words& stretches, uint32_t parts, uint32_t words) {
  for (uint32_t half = parts / 2 * words; half >= words; half /= 2) {
    AscendC::Add(stretches, stretches, stretches[half], half);
  }
}

#if __NPU_ARCH__ != 2002  // no int32 atomics there

__aicore__ inline void AddToOutput(const Core& core, uint32_t first_bin, const Words& counts, uint32_t bins) {
  WaitFor<HardEvent::V_MTE3>();  // for the counts
  AscendC::SetAtomicAdd<int32_t>();
  CopyOut(core.counts()[first_bin], counts, bins);
  AscendC::SetAtomicNone();
  WaitFor<HardEvent::MTE3_V>();  // for the store, before its source is reused
}

#endif

}  // namespace cannery::histc
