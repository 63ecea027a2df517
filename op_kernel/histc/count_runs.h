// Counts far more bins than there are values. Each run of equal keys in a sorted tile is added to its bin by
// one atomic copy. So empty bins cost nothing, and a crowded bin takes few copies.
#pragma once

#include "keys.h"
#include "sorted_tile.h"

namespace cannery::histc {

class RunCounter {
 public:
  __aicore__ inline explicit RunCounter(Core& core)
      : core_(core), lengths_(RunScratch(core.arena()).lengths) {
    const Words ramp = core.scratch().spare;
    core.Ramp(ramp, 1, 1, kMaxRun);
    AscendC::Brcb(lengths_, ramp, kMaxRun / 8, AscendC::BrcbRepeatParams(1, 8));
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the lengths
  }

  __aicore__ inline void Add(const SortedTile& tile) const {
    const Words records = tile.records();
    WaitFor<HardEvent::V_S>();  // for the sort to finish
    AscendC::SetAtomicAdd<int32_t>();
    int32_t key = records.GetValue(0);
    for (uint32_t first = 0, end = 1; key != kSkippedKey; ++end) {
      const int32_t next = end < tile.count() ? records.GetValue(2 * end) : kSkippedKey;
      if (next == key && end - first < kMaxRun) continue;
      CopyOut(core_.counts()[key - kFirstKey], lengths_[(end - first - 1) * kBlockLanes], 1);
      key = next;
      first = end;
    }
    AscendC::SetAtomicNone();
    WaitFor<HardEvent::S_V>();  // for these reads to finish, before the records are overwritten
  }

 private:
  const Core& core_;
  Words lengths_;
};

template <class T>
__aicore__ inline void CountRuns(Core& core, Keys<T>& keys) {
  const RunCounter counter(core);
  for (keys.Start(kSortTile); keys.HasNext();) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
}

}  // namespace cannery::histc
