// Stores to the counts in GM, which hold garbage when the kernel starts.
#pragma once

#include "../common/clear.h"
#include "core.h"

namespace cannery::histc {

// Each core writes zeros to its part of the counts. Call Core::SyncCores before any core adds to them.
__aicore__ inline void ClearOutput(const Core& core) {
  ClearShare(core.counts(), core.tiling().bins, core.scratch().spare);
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
