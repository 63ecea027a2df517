// A core's own list in the workspace: the records of the boxes it has kept, then those of its share of the
// round.
#pragma once

#include "box_sets.h"

namespace cannery {

// A record is a box or a label, `width` 32-bit words of `all`.
template <class T>
class Roster {
 public:
  __aicore__ inline Roster(Arena& arena, const AscendC::GlobalTensor<T>& all,
                           const AscendC::GlobalTensor<T>& list, uint32_t width)
      : all_(all), list_(list), staged_(arena.Take<T>(kStagedFloats)), width_(width) {}

  __aicore__ inline const AscendC::GlobalTensor<T>& all() const { return all_; }
  __aicore__ inline const AscendC::GlobalTensor<T>& list() const { return list_; }

  // Starts to copy records into UB, one to a block, so that each can be stored on its own.
  __aicore__ inline void Stage(uint64_t first, uint32_t count) const {
    CopyRowsIn(staged_, all_[first * width_], Rows{count, width_, width_, kBlockLanes});
  }

  // Starts to store staged records, from number `first` on, at a place in the list.
  __aicore__ inline void Store(uint64_t place, uint32_t first, uint32_t count) const {
    CopyRowsOut(list_[place * width_], staged_[first * kBlockLanes],
                Rows{count, width_, width_, kBlockLanes});
  }

 private:
  const AscendC::GlobalTensor<T> all_;
  const AscendC::GlobalTensor<T> list_;
  const Tile<T> staged_;
  const uint32_t width_;
};

}  // namespace cannery
