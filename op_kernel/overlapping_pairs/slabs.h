// The pairs wait in the workspace until all cores know their places in the outputs. Each core has a slab
// there. At first the slabs are equal. If one proves too short, all are cut anew to the counts and filled
// again.
#pragma once

#include "../common/copy.h"
#include "scratch.h"

namespace cannery {

class Slabs {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline Slabs(const OverlappingPairsTiling& tiling, GM_ADDR workspace, const Arena& spare)
      : tiling_(tiling),
        floats_(GlobalAt<float>(workspace)),
        shared_counts_(GlobalAt<uint64_t>(workspace + kBarrierWords * sizeof(float))),
        beside_counts_(spare),
        counts_(TakeCounts(beside_counts_, tiling.cores)),
        first_(AscendC::GetBlockIdx() * tiling.slab),
        length_(tiling.slab) {}

  // Whether this many pairs fit a slab of this length. Stores are whole blocks, so a block stays free.
  __aicore__ static inline bool Holds(uint64_t length, uint64_t pairs) {
    return pairs + kBlockLanes <= length;
  }

  // Whether Store would keep this many more pairs. If not, Skip counts them.
  __aicore__ inline bool HasRoomFor(uint32_t pairs) const { return Holds(length_, count_ + pairs); }
  __aicore__ inline bool IsFull() const { return !HasRoomFor(0); }
  __aicore__ inline void Skip(uint32_t pairs) { count_ += pairs; }

  __aicore__ inline void Store(const TileArray& lists, uint32_t pairs) {
    WaitFor<HardEvent::V_MTE3>();       // for the lists
    AscendC::PipeBarrier<PIPE_MTE3>();  // for the last block of the previous store, which this overwrites
    for (uint32_t part = 0; part < kPairParts; ++part) {
      CopyOut(List(part)[first_ + count_], lists[part], RoundUp(pairs, kBlockLanes));
    }
    count_ += pairs;
    WaitFor<HardEvent::MTE3_V>();  // for the lists to leave the arena
  }

  // A barrier between the cores must stand between these two.
  __aicore__ inline void ShareCount() const {
    WaitFor<HardEvent::V_S>();  // for earlier work to leave the arena
    for (uint32_t word = 0; word < kCountWords; ++word) counts_.SetValue(word, count_);
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the block
    CopyOut(shared_counts_[AscendC::GetBlockIdx() * kCountWords], counts_, kCountWords);
  }
  __aicore__ inline void ReadCounts() {
    WaitFor<HardEvent::V_MTE2>();     // for earlier work to leave the arena
    WaitFor<HardEvent::MTE3_MTE2>();  // for this core's count to leave UB
    CopyIn(counts_, shared_counts_, tiling_.cores * kCountWords);
    WaitFor<HardEvent::MTE2_S>();  // for the counts to arrive
    total_ = 0;
    for (uint32_t core = 0; core < tiling_.cores; ++core) {
      total_ += CountOf(core);
      overflowed_ = overflowed_ || !Holds(tiling_.slab, CountOf(core));
    }
  }

  // These need ReadCounts.
  __aicore__ inline uint64_t total() const { return total_; }
  __aicore__ inline bool overflowed() const { return overflowed_; }
  __aicore__ inline uint64_t CountOf(uint32_t core) const { return counts_.GetValue(core * kCountWords); }
  __aicore__ inline uint64_t SlabLength(uint64_t pairs) const {
    return overflowed_ ? RoundUp(pairs, kBlockLanes) + kBlockLanes : tiling_.slab;
  }

  // Empties this core's slab, and gives it the length that it has proved to need.
  __aicore__ inline void CutToCounts() {
    first_ = 0;
    for (uint32_t core = 0; core < AscendC::GetBlockIdx(); ++core) first_ += SlabLength(CountOf(core));
    length_ = SlabLength(count_);
    count_ = 0;
  }

  __aicore__ inline AscendC::GlobalTensor<float> List(uint32_t part) const {
    return floats_[tiling_.first_of_list(part)];
  }
  __aicore__ inline const Arena& beside_counts() const { return beside_counts_; }

 private:
  static constexpr uint32_t kCountWords = kBlockBytes / sizeof(uint64_t);

  const OverlappingPairsTiling& tiling_;
  const AscendC::GlobalTensor<float> floats_;
  const AscendC::GlobalTensor<uint64_t> shared_counts_;
  Arena beside_counts_;
  const Tile<uint64_t> counts_;
  uint64_t first_;
  uint64_t length_;
  uint64_t count_ = 0;
  uint64_t total_ = 0;
  bool overflowed_ = false;
};

}  // namespace cannery
