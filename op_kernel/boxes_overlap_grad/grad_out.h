// Brings grad_out, the gradient of the call's result, into UB.
#pragma once

#include "../boxes/grad_out_view.h"
#include "../common/arena.h"
#include "../common/copy.h"

namespace cannery {

// Each Fetch only starts to fill its tile. The reader must first wait for MTE2.
class GradOut {
 public:
  __aicore__ inline GradOut(GM_ADDR grad, const GradOutView& view)
      : grad_(GlobalAt<float>(grad)), view_(view) {}

  __aicore__ inline uint64_t Offset(uint64_t batch, uint64_t row, uint64_t column) const {
    return OffsetOf(view_, batch, row, column);
  }

  // Fetches a rectangle of pairs that starts at the offset `corner`. Its rows lie `pitch` lanes apart.
  __aicore__ inline void FetchRows(const Tile<float>& tile, uint64_t corner, uint32_t rows, uint32_t columns,
                                   uint32_t pitch) const {
    if (view_.column_stride == 1) {
      return CopyRowsIn(tile, grad_[corner], Rows{rows, columns, view_.row_stride, pitch});
    }
    const uint32_t equal_rows = view_.row_stride == 0 ? rows : 1;
    for (uint32_t row = 0; row < rows; row += equal_rows) {
      ordered::Duplicate(tile[row * pitch], grad_.GetValue(corner + row * view_.row_stride),
                         static_cast<int32_t>(equal_rows * pitch));
    }
  }

  // Fetches one pair's gradient into the first lane of a block.
  __aicore__ inline void FetchOne(const Tile<float>& block, uint64_t corner, uint32_t row,
                                  uint32_t column) const {
    CopyIn(block, grad_[corner + row * view_.row_stride + column * view_.column_stride], 1);
  }

  // Fetches the gradients of `count` aligned pairs.
  __aicore__ inline void FetchAligned(const Tile<float>& tile, uint64_t first, uint32_t count) const {
    const uint64_t run = view_.columns;
    if (first % run + count <= run) {
      return FetchRows(tile, Offset(first / run, 0, first % run), 1, count, RoundUp(count, kRepeatLanes));
    }
    // The pairs span several rows, and a copy cannot start in the middle of a block. This is slow, but our
    // own backward pass makes such a gradient contiguous first.
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to finish with the tile
    for (uint64_t pair = first; pair < first + count; ++pair) {
      tile.SetValue(pair - first, grad_.GetValue(Offset(pair / run, 0, pair % run)));
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to fill it
  }

 private:
  const AscendC::GlobalTensor<float> grad_;
  const GradOutView& view_;
};

}  // namespace cannery
