// Counts up to kMaxEdges bins by sorting each tile and searching it for every edge.
#pragma once

#include "keys.h"
#include "output.h"
#include "sorted_tile.h"

namespace cannery::histc {

class SortedCounter {
 public:
  __aicore__ inline SortedCounter(const Core& core, const SortedScratch& scratch)
      : core_(core), at_least_(scratch.at_least) {}

  // Counts these bins only. Keys outside them do no harm.
  __aicore__ inline void Start(uint32_t first_bin, uint32_t bins) {
    first_bin_ = first_bin;
    bins_ = bins;
    is_empty_ = true;
  }

  __aicore__ inline void Add(const SortedTile& tile) {
    // No key reaches the histogram's top edge.
    const uint32_t edges = Min(bins_ + 1, core_.tiling().bins - first_bin_);
    if (is_empty_) {
      WaitFor<HardEvent::MTE3_V>();  // for the store of the last counts, which lie here
      AscendC::Duplicate(at_least_, 0, bins_ + 1);
    }
    is_empty_ = false;
    Arena spare = tile.spare();
    AscendC::Add(at_least_, at_least_,
                 tile.CountAtLeast(spare, kFirstKey + static_cast<int32_t>(first_bin_), 1, edges), edges);
  }

  __aicore__ inline void Finish() const {
    if (is_empty_) return;
    // A bin's count is the difference between the totals at its two edges.
    const WorkTiles<int32_t> work(core_.scratch());
    const Words offsets = work.even, above = work.odd;
    core_.Ramp(offsets, sizeof(int32_t), sizeof(int32_t), bins_);
    AscendC::Gather(above, at_least_, As<uint32_t>(offsets), 0, bins_);
    AscendC::Sub(at_least_, at_least_, above, bins_);
    AddToOutput(core_, first_bin_, at_least_, bins_);
  }

 private:
  const Core& core_;
  Words at_least_;
  uint32_t first_bin_ = 0, bins_ = 0;
  bool is_empty_ = true;
};

template <class T>
__aicore__ inline void CountSorted(Core& core, Keys<T>& keys) {
  SortedCounter counter(core, SortedScratch(core.arena()));
  counter.Start(0, core.tiling().bins);
  for (keys.Start(kSortTile); keys.HasNext();) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
  counter.Finish();
}

}  // namespace cannery::histc
