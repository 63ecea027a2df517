// A core's list in the workspace. It holds a record for each box that the core has kept, and after them one
// for each box of the core's share of the current round.
#pragma once

#include "../common/copy.h"
#include "scratch.h"

namespace cannery {

// A record is a box or a label. It has `width` 32-bit words, at most a block, and is copied from `input`.
template <class T>
class KeptList {
 public:
  __aicore__ inline KeptList(const Tile<T>& staged, const AscendC::GlobalTensor<T>& input,
                             const AscendC::GlobalTensor<T>& list, uint32_t width)
      : input_(input), list_(list), staged_(staged), width_(width) {}

  __aicore__ inline const AscendC::GlobalTensor<T>& input() const { return input_; }
  __aicore__ inline const AscendC::GlobalTensor<T>& list() const { return list_; }

  // Starts to copy records into UB, one to a block, so that each can be stored on its own.
  __aicore__ inline void Stage(uint64_t first, uint32_t count) const {
    CopyRowsIn(staged_, input_[first * width_], Rows{count, width_, width_, kBlockLanes});
  }

  // Starts to store staged records, from number `first` on, at a place in the list.
  __aicore__ inline void Store(uint64_t place, uint32_t first, uint32_t count) const {
    CopyRowsOut(list_[place * width_], staged_[first * kBlockLanes],
                Rows{count, width_, width_, kBlockLanes});
  }

 private:
  const AscendC::GlobalTensor<T> input_;
  const AscendC::GlobalTensor<T> list_;
  const Tile<T> staged_;
  const uint32_t width_;
};

}  // namespace cannery
