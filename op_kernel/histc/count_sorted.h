// Up to some thousand bins: sort each tile and search it for every edge.
#pragma once

#include "keys.h"
#include "sorted_tile.h"

namespace cannery::histc {

class SortedCounter {
 public:
  __aicore__ inline explicit SortedCounter(Core& core)
      : core_(core), at_least_(core.Allocate(kMaxEdges + kBlockLanes)) {}

  // Counts these bins only. Keys outside them do no harm.
  __aicore__ inline void Start(uint32_t first_bin, uint32_t bins) {
    first_bin_ = first_bin;
    bins_ = bins;
    is_empty_ = true;
  }

  __aicore__ inline void Add(const SortedTile& tile) {
    // No key reaches the histogram's top edge.
    const uint32_t edges = Min(bins_ + 1, core_.tiling().bins - first_bin_);
    if (is_empty_) AscendC::Duplicate(at_least_, 0, bins_ + 1);
    is_empty_ = false;
    AscendC::Add(at_least_, at_least_,
                 tile.CountAtLeast(kFirstKey + static_cast<int32_t>(first_bin_), 1, edges), edges);
  }

  __aicore__ inline void Finish() const {
    if (is_empty_) return;
    const Words offsets = core_.Slot(0), counts = core_.Slot(1);
    core_.Ramp(offsets, sizeof(int32_t), sizeof(int32_t), bins_);
    AscendC::Gather(counts, at_least_, As<uint32_t>(offsets), 0, bins_);
    AscendC::Sub(counts, at_least_, counts, bins_);
    AddToOutput(core_, first_bin_, counts, bins_);
  }

 private:
  const Core& core_;
  Words at_least_;  // keys at or above each edge
  uint32_t first_bin_ = 0, bins_ = 0;
  bool is_empty_ = true;
};

template <class T>
__aicore__ inline void CountSorted(Core& core, Keys<T>& keys) {
  SortedCounter counter(core);
  counter.Start(0, core.tiling().bins);
  for (keys.Start(kSortTile); keys.AreLeft();) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
  counter.Finish();
}

}  // namespace cannery::histc
