// Stores to the counts in GM, which hold garbage when the kernel starts.
#pragma once

#include "core.h"

namespace cannery::histc {

// Each core writes zeros to its part of the counts. Call Core::SyncCores before any core adds to them.
__aicore__ inline void ClearOutput(const Core& core) {
  const uint32_t cores = AscendC::GetBlockNum(), bins = core.tiling().bins;
  // Chunks are multiples of 512 bytes, so that no two cores write to one cache line.
  const uint32_t chunk = Min(kTile, RoundUp(CeilDiv(bins, cores), kBankLanes));
  const Words zeros = core.scratch().spare;
  AscendC::Duplicate(zeros, 0, chunk);
  WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the zeros
  for (uint32_t first = AscendC::GetBlockIdx() * chunk; first < bins; first += cores * chunk) {
    const uint32_t count = Min(chunk, bins - first);
    // On ascend310p, CopyOut rewrites the block of its source in which a copy ends.
    if (kIs310p && count < chunk) WaitFor<HardEvent::MTE3_S>();  // for the earlier stores to read that block
    CopyOut(core.counts()[first], zeros, count);
  }
  WaitFor<HardEvent::MTE3_V>();  // for the stores to finish, before the tile is used again
}

#if __NPU_ARCH__ != 2002  // ascend310p cannot add int32 atomically.

// The caller waits for MTE3 before it writes to `counts` again.
__aicore__ inline void AddToOutput(const Core& core, uint32_t first_bin, const Words& counts, uint32_t bins) {
  WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the counts
  AscendC::SetAtomicAdd<int32_t>();
  CopyOut(core.counts()[first_bin], counts, bins);
  AscendC::SetAtomicNone();
}

#endif

}  // namespace cannery::histc
