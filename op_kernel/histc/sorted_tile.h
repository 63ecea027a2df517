// A tile of keys in falling order, and binary searches in it for many keys at once.
#pragma once

#include "../common/sort.h"
#include "vector_rule.h"

namespace cannery::histc {

class SortedTile {
 public:
  // Takes all slots. `keys` may lie in slot 2, and is free again on return.
  __aicore__ inline SortedTile(const Core& core, const Words& keys, uint32_t count)
      : core_(core), count_(count) {
    AscendC::Duplicate(core.Slot(3), 0, count);
    AscendC::Sort32(core.Slot<float>(0), As<float>(keys), core.Slot<uint32_t>(3),
                    static_cast<int32_t>(count / kSortGroup));
  }

  // Apart from the constructor, so that the keys can be replaced meanwhile.
  __aicore__ inline void Merge() {
    const Tile<float> buffers[] = {core_.Slot<float>(0), core_.Slot<float>(2)};
    slot_ = 2 * MergeGroups(buffers, count_);
  }

  __aicore__ inline uint32_t count() const { return count_; }

  // Pairs of a key and a zero.
  __aicore__ inline Words Records() const { return core_.Slot(slot_); }
  __aicore__ inline Words Spare(uint32_t slot) const { return core_.Slot(2 - slot_ + slot); }

  // How many keys are at least first_key + i * key_step, for i below `edges`. The result lies in Spare(0).
  __aicore__ inline Words CountAtLeast(int32_t first_key, int32_t key_step, uint32_t edges) const {
    const Words passed = Spare(0), greatest_below = passed[kMaxEdges], probe = Spare(1);
    const uint32_t lanes = RoundUp(edges, kRepeatLanes);
    core_.Ramp(greatest_below, first_key - 1, key_step, lanes);
    AscendC::Duplicate(passed, 0, lanes);  // in bytes
    for (uint32_t open = count_; open > 0; open /= 2) {
      const uint32_t step = CeilDiv(open, 2) * kRecordBytes;
      AscendC::Gather(probe, Records(), As<uint32_t>(passed), step - kRecordBytes, lanes);
      AscendC::Sub(probe, greatest_below, probe, lanes);
      AscendC::ShiftRight(probe, probe, 31, lanes);
      AscendC::Muls(probe, probe, static_cast<int32_t>(step), lanes);
      AscendC::Sub(passed, passed, probe, lanes);
    }
    AscendC::ShiftRight(passed, passed, 3, lanes);
    return passed;
  }

 private:
  const Core& core_;
  uint32_t count_;
  uint32_t slot_ = 0;  // the records fill this slot and the next
};

__aicore__ inline SortedTile SortKeys(const Core& core, uint32_t count) {
  SortedTile tile(core, core.Slot(2), count);
  tile.Merge();
  return tile;
}

}  // namespace cannery::histc
