// Where the incoming gradient of each pair of boxes lies. For host and kernel.
#pragma once

#include "../common/elementwise_tiling.h"

namespace cannery {

// A gradient is often expanded, so any stride may be 0. Aligned pairs count as batches of one row, as long a
// row as the strides allow.
struct IncomingView {
  uint64_t batch_shape[kWalkAxes];
  uint64_t batch_strides[kWalkAxes];
  uint64_t columns;
  uint64_t row_stride;
  uint64_t column_stride;  // 1 or 0
};

}  // namespace cannery
