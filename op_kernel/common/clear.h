// Clears an output that the cores then add to.
#pragma once

#include "copy.h"
#include "tile_types.h"

namespace cannery {

// Stores zeros over this core's share of `count` elements. All cores call it, and wait for each other before
// any adds to the output. It overwrites `zeros`, which has at least kBankLanes lanes of 32 bits.
template <class T>
__aicore__ inline void ClearShare(const AscendC::GlobalTensor<T>& output, uint64_t count,
                                  const Tile<T>& zeros) {
  const uint64_t cores = AscendC::GetBlockNum();
  // Chunks are multiples of 512 bytes, so that no two cores write to one cache line.
  const uint32_t chunk =
      ChunkLength(RoundDown(zeros.GetSize(), kBankLanes), RoundUp(CeilDiv(count, cores), kBankLanes));
  ordered::Duplicate(zeros, T{0}, static_cast<int32_t>(chunk));
  WaitFor<AscendC::HardEvent::V_MTE3>();  // for the zeros
  for (uint64_t first = uint64_t{chunk} * AscendC::GetBlockIdx(); first < count; first += cores * chunk) {
    const uint32_t length = ChunkLength(chunk, count - first);
    if (kShortestStore > 1 && length < chunk) {
      // On ascend310p, CopyOut rewrites the block of its source in which a copy ends.
      WaitFor<AscendC::HardEvent::MTE3_S>();  // for the earlier stores to read that block
    }
    CopyOut(output[first], zeros, length);
  }
  WaitFor<AscendC::HardEvent::MTE3_V>();  // for the stores to finish, before the tile is used again
}

}  // namespace cannery
