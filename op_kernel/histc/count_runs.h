// Far more bins than values: each run of equal keys in a sorted tile is added to its bin by an atomic copy.
// The time does not depend on the number of bins, and a crowded bin is not fought over.
#pragma once

#include "keys.h"
#include "sorted_tile.h"

namespace cannery::histc {

class RunCounter {
 public:
  __aicore__ inline explicit RunCounter(Core& core)
      : core_(core), lengths_(core.Allocate(kLongestRun * kBlockLanes)) {
    core.Ramp(core.Slot(0), 1, 1, kLongestRun);
    AscendC::Brcb(lengths_, core.Slot(0), kLongestRun / 8, AscendC::BrcbRepeatParams(1, 8));
    WaitFor<HardEvent::V_MTE3>();  // for the lengths
  }

  __aicore__ inline void Add(const SortedTile& tile) const {
    const Words records = tile.Records();
    WaitFor<HardEvent::V_S>();  // for the sort
    AscendC::SetAtomicAdd<int32_t>();
    int32_t key = records.GetValue(0);
    for (uint32_t first = 0, end = 1; key != kSkippedKey; ++end) {
      const int32_t next = end < tile.count() ? records.GetValue(2 * end) : kSkippedKey;
      if (next == key && end - first < kLongestRun) continue;
      CopyOut(core_.counts()[key - kFirstKey], lengths_[(end - first - 1) * kBlockLanes], 1);
      key = next;
      first = end;
    }
    AscendC::SetAtomicNone();
    WaitFor<HardEvent::S_V>();  // for these reads, before the slots are reused
  }

 private:
  const Core& core_;
  Words lengths_;  // block i holds i + 1: a copy must start on a block
};

template <class T>
__aicore__ inline void CountRuns(Core& core, Keys<T>& keys) {
  const RunCounter counter(core);
  for (keys.Start(kSortTile); keys.AreLeft();) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
}

}  // namespace cannery::histc
