// Brings grad_out, the gradient of the call's result, into UB.
#pragma once

#include "../boxes/grad_out_view.h"
#include "../boxes/pair_block.h"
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
    WaitForVector();  // for earlier work to leave the tile
    for (uint32_t row = 0; row < rows; row += equal_rows) {
      AscendC::Duplicate(tile[row * pitch], grad_.GetValue(corner + row * view_.row_stride),
                         static_cast<int32_t>(equal_rows * pitch));
    }
  }

  // Fetches the gradients of `count` hits of a block that starts at the offset `corner`, each into the first
  // lane of a block of UB.
  __aicore__ inline void FetchHits(const Tile<float>& blocks, uint64_t corner, const uint32_t* places,
                                   uint32_t count, bool rows_are_longer) const {
    const AscendC::GlobalTensor<float> grad = grad_[corner];
    const uint64_t row_stride = view_.row_stride, column_stride = view_.column_stride;
    const HitStep step(rows_are_longer, row_stride, column_stride);
    const AscendC::DataCopyPadExtParams<float> no_padding;
    for (uint32_t first = 0, end; first < count; first = end) {
      const uint32_t place = places[first];
      for (end = first + 1; end < count && places[end] == place + (end - first) * step.places;) ++end;
      AscendC::DataCopyPad(
          blocks[first * kBlockLanes],
          grad[place / kPlacesPerRow * row_stride + place % kPlacesPerRow * column_stride],
          AscendC::DataCopyExtParams(static_cast<uint16_t>(end - first), sizeof(float), step.gap, 0, 0),
          no_padding);
    }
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
