// Brings the incoming gradient into UB.
#pragma once

#include "../boxes/incoming_offset.h"
#include "../common/arena.h"

namespace cannery {

// Each call starts to fill a tile. Before the vector unit reads it, wait for MTE2_V.
class Incoming {
 public:
  __aicore__ inline Incoming(GM_ADDR grad, const IncomingView& view)
      : grad_(GlobalAt<float>(grad)), view_(view) {}

  __aicore__ inline uint64_t At(uint64_t batch, uint64_t row, uint64_t column) const {
    return OffsetOf(view_, batch, row, column);
  }

  // `rows` rows from `corner` on, `pitch` lanes apart.
  __aicore__ inline void FetchRows(const Tile<float>& tile, uint64_t corner, uint32_t rows, uint32_t columns,
                                   uint32_t pitch) const {
    if (view_.column_stride == 1) {
      return CopyRowsIn(tile, grad_[corner], Rows{rows, columns, view_.row_stride, pitch});
    }
    const uint32_t alike = view_.row_stride == 0 ? rows : 1;
    for (uint32_t row = 0; row < rows; row += alike) {
      AscendC::Duplicate(tile[row * pitch], grad_.GetValue(corner + row * view_.row_stride),
                         static_cast<int32_t>(alike * pitch));
    }
  }

  // One pair's, into the first lane of a block.
  __aicore__ inline void FetchOne(const Tile<float>& block, uint64_t corner, uint32_t row,
                                  uint32_t column) const {
    CopyIn(block, grad_[corner + row * view_.row_stride + column * view_.column_stride], 1);
  }

  // Those of `count` aligned pairs.
  __aicore__ inline void FetchAligned(const Tile<float>& tile, uint64_t first, uint32_t count) const {
    const uint64_t run = view_.columns;
    if (first % run + count <= run) {
      return FetchRows(tile, At(first / run, 0, first % run), 1, count, RoundUp(count, kRepeatLanes));
    }
    // A copy cannot start in the middle of a block. The overlap calls' backward pass never comes here.
    WaitFor<AscendC::HardEvent::V_S>();  // for the tile's last reader
    for (uint64_t pair = first; pair < first + count; ++pair) {
      tile.SetValue(pair - first, grad_.GetValue(At(pair / run, 0, pair % run)));
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the values
  }

 private:
  const AscendC::GlobalTensor<float> grad_;
  const IncomingView& view_;
};

}  // namespace cannery
