// For the kernel and the CPU backend.
#pragma once

#include "incoming_view.h"

namespace cannery {

__aicore__ inline uint64_t OffsetOf(const IncomingView& view, uint64_t batch, uint64_t row, uint64_t column) {
  uint64_t offset = row * view.row_stride + column * view.column_stride;
  for (uint32_t axis = kColumnAxis; batch > 0; batch /= view.batch_shape[axis--]) {
    offset += batch % view.batch_shape[axis] * view.batch_strides[axis];
  }
  return offset;
}

}  // namespace cannery
