// What one core has, whatever the counting strategy: its UB, the workspace and the output.
#pragma once

#include "../common/copy.h"
#include "../common/exact_floor.h"
#include "../histc_tiling.h"
#include "kernel_operator.h"
#include "scratch.h"

namespace cannery::histc {

using AscendC::HardEvent;
using GlobalWords = AscendC::GlobalTensor<int32_t>;

constexpr bool kIs310p = __NPU_ARCH__ == 2002;
constexpr uint32_t kTile = kIs310p ? kShortTile : kLongTile;

// Two tiles in Scratch::work that one instruction can read without a bank conflict.
template <class T>
struct WorkTiles {
  __aicore__ inline explicit WorkTiles(const Scratch& scratch) {
    Arena arena(scratch.work);
    even = arena.Take<T>(kTile);
    arena.SwitchBanks();
    odd = arena.Take<T>(kTile);
  }

  Tile<T> even, odd;
};

class Core {
 public:
  __aicore__ inline Core(AscendC::TPipe& pipe, const HistcTiling& tiling, GM_ADDR counts, GM_ADDR workspace)
      : tiling_(tiling),
        counts_(GlobalAt<int32_t>(counts)),
        workspace_(GlobalAt<int32_t>(AscendC::GetUserWorkspace(workspace))),
        arena_(ClaimUb(pipe)),
        scratch_(arena_, kTile),
        barrier_(AscendC::GetUserWorkspace(workspace), scratch_.barrier_flags) {
    AscendC::CreateVecIndex(scratch_.ramp, 0, kRepeatLanes);
  }

  // dst[i] = first + i * step, in whole repeats.
  __aicore__ inline void Ramp(const Words& dst, int32_t first, int32_t step, uint32_t count) const {
    AscendC::Muls(dst, scratch_.ramp, step, kRepeatLanes);
    AscendC::Adds(dst, dst, first, kRepeatLanes);
    for (uint32_t done = kRepeatLanes; done < count; done *= 2) {
      const uint32_t more = Min(done, RoundUp(count, kRepeatLanes) - done);
      AscendC::Adds(dst[done], dst, static_cast<int32_t>(done) * step, more);
    }
  }

  // Waits until every core has come here and has finished its copies.
  __aicore__ inline void SyncCores() {
    barrier_.Wait();  // for every core's stores
    has_synced_ = true;
  }

  __aicore__ inline bool has_synced() const { return has_synced_; }

  __aicore__ inline GlobalWords SharedExtremes() const { return workspace_[kExtremesAt]; }

  __aicore__ inline GlobalWords WorkspaceOf(uint64_t core) const {
    return workspace_[kOwnWordsAt + core * tiling_.own_words];
  }

  __aicore__ inline const HistcTiling& tiling() const { return tiling_; }
  __aicore__ inline const GlobalWords& counts() const { return counts_; }
  __aicore__ inline const Scratch& scratch() const { return scratch_; }
  __aicore__ inline AscendC::TQue<AscendC::TPosition::VECIN, 1>& input() { return input_; }

  // The UB after the Scratch, from which the counting strategy takes its buffers.
  __aicore__ inline Arena& arena() { return arena_; }

 private:
  __aicore__ inline Arena ClaimUb(AscendC::TPipe& pipe) {
    pipe.InitBuffer(input_, 1, kTile * sizeof(int32_t));
    return Arena(pipe, tiling_.scratch_floats);
  }

  const HistcTiling& tiling_;
  GlobalWords counts_, workspace_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> input_;
  Arena arena_;
  const Scratch scratch_;
  const CoreBarrier barrier_;
  bool has_synced_ = false;
};

// Adds up `parts` consecutive rows of `words` each, into the first. `parts` is a power of two.
__aicore__ inline void SumRows(const Words& rows, uint32_t parts, uint32_t words) {
  for (uint32_t half = parts / 2 * words; half >= words; half /= 2)
    AscendC::Add(rows, rows, rows[half], half);
}

}  // namespace cannery::histc
