// The plan of an element-wise kernel: filled by op_host/common/elementwise.h, followed by elementwise.h.
#pragma once

#include <cstdint>

#include "ub_geometry.h"

namespace cannery {

constexpr uint32_t kMaxOperands = 6;  // inputs, then outputs
constexpr uint32_t kWalkAxes = 5;     // three outer axes, rows, columns
constexpr uint32_t kRowAxis = kWalkAxes - 2;
constexpr uint32_t kColumnAxis = kWalkAxes - 1;

struct WalkOperand {
  uint64_t strides[kWalkAxes];  // in elements; that of the columns is 1 or 0
  uint64_t columns;             // fewer than the outputs' in a short input
  uint32_t element_bytes;
};

// Where the elements lie in memory.
struct Walk {
  uint64_t shape[kWalkAxes];
  WalkOperand operands[kMaxOperands];
};

struct ElementwiseTiling {
  Walk walk;
  uint32_t capacity;  // elements that a tile holds
  uint32_t tile_rows;
  uint32_t tile_columns;
  uint32_t pitch;  // elements from one row of a tile to the next; 0 if rows lie end to end, as they do in GM
  uint32_t ub_offsets[kMaxOperands];  // within the buffer of inputs, or that of outputs
  uint32_t input_bytes;
  uint32_t output_bytes;
  uint32_t scratch_floats;
  TileBudget temporaries;
};

}  // namespace cannery
