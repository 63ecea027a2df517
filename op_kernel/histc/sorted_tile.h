// A tile of keys in descending order, and binary searches in it for many keys at once.
#pragma once

#include "../common/sort.h"
#include "vector_rule.h"

namespace cannery::histc {

// Uses all tiles of the Scratch.
class SortedTile {
 public:
  // Starts the sort. `keys` may be Scratch::keys, and is no longer needed when this returns.
  __aicore__ inline SortedTile(const Core& core, const Words& keys, uint32_t count)
      : core_(core), count_(count) {
    const Words zeros = core.scratch().spare;
    AscendC::Duplicate(zeros, 0, count);
    AscendC::Sort32(core.scratch().work, As<float>(keys), As<uint32_t>(zeros),
                    static_cast<int32_t>(count / kSortGroup));
  }

  // Finishes the sort. It is a separate step, so that the caller can start to load the next keys first.
  __aicore__ inline void Merge() {
    const Tile<float> buffers[] = {core_.scratch().work, core_.scratch().keys_and_spare};
    const uint32_t result = MergeGroups(buffers, count_);
    records_ = As<int32_t>(buffers[result]);
    spare_ = Arena(buffers[1 - result]);
  }

  __aicore__ inline uint32_t count() const { return count_; }

  // Each record is a key followed by a zero.
  __aicore__ inline const Words& records() const { return records_; }

  // The two tiles that the records leave free.
  __aicore__ inline Arena spare() const { return spare_; }

  // How many keys are at least first_key + i * key_step, for each i below `edges`. The result is taken from
  // `arena`, a copy of spare().
  __aicore__ inline Words CountAtLeast(Arena& arena, int32_t first_key, int32_t key_step,
                                       uint32_t edges) const {
    const Words passed = arena.Take<int32_t>(kMaxEdges);  // It counts bytes of records until the last step.
    Arena temporaries = arena;
    const Words key_below = temporaries.Take<int32_t>(kMaxEdges);
    temporaries.SwitchBanks();
    const Words probe = temporaries.Take<int32_t>(kMaxEdges);

    const uint32_t lanes = RoundUp(edges, kRepeatLanes);
    core_.Ramp(key_below, first_key - 1, key_step, lanes);
    AscendC::Duplicate(passed, 0, lanes);
    for (uint32_t open = count_; open > 0; open /= 2) {
      // A lane advances by `step` if the last record of that step is above its key_below.
      const uint32_t step = CeilDiv(open, 2) * kRecordBytes;
      AscendC::Gather(probe, records_, As<uint32_t>(passed), step - kRecordBytes, lanes);
      AscendC::Sub(probe, key_below, probe, lanes);
      SpreadSignBits(probe, probe, lanes);
      AscendC::Muls(probe, probe, static_cast<int32_t>(step), lanes);
      AscendC::Sub(passed, passed, probe, lanes);
    }
    AscendC::ShiftRight(passed, passed, 3, lanes);  // Divides by kRecordBytes.
    return passed;
  }

 private:
  const Core& core_;
  uint32_t count_;
  Words records_;
  Arena spare_;
};

// Sorts the first `count` keys of Scratch::keys.
__aicore__ inline SortedTile SortKeys(const Core& core, uint32_t count) {
  SortedTile tile(core, core.scratch().keys, count);
  tile.Merge();
  return tile;
}

}  // namespace cannery::histc
