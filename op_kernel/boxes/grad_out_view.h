// Where grad_out, the gradient of a call's result, lies for each pair. For host, kernel and CPU backend.
#pragma once

#include "../common/elementwise_tiling.h"
#include "../common/host_device.h"

namespace cannery {

// A gradient is often expanded, so any stride may be 0. Aligned pairs count as batches of one row each, and
// that row is as long as the strides allow.
struct GradOutView {
  uint64_t batch_shape[kWalkAxes];
  uint64_t batch_strides[kWalkAxes];
  uint64_t columns;
  uint64_t row_stride;
  uint64_t column_stride;  // 1 or 0
};

CANNERY_HOST_DEVICE uint64_t OffsetOf(const GradOutView& view, uint64_t batch, uint64_t row,
                                      uint64_t column) {
  uint64_t offset = row * view.row_stride + column * view.column_stride;
  for (uint32_t axis = kColumnAxis; batch > 0; batch /= view.batch_shape[axis--]) {
    offset += batch % view.batch_shape[axis] * view.batch_strides[axis];
  }
  return offset;
}

}  // namespace cannery
