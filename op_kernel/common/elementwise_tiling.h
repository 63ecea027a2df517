// The tiling data of an element-wise kernel, which op_host/common/elementwise.h fills.
#pragma once

#include <cstdint>

#include "ub_geometry.h"

namespace cannery {

constexpr uint32_t kMaxOperands = 6;  // Inputs and outputs together. The inputs come first.
constexpr uint32_t kWalkAxes = 5;     // Three outer axes, then the rows and the columns.
constexpr uint32_t kRowAxis = kWalkAxes - 2;
constexpr uint32_t kColumnAxis = kWalkAxes - 1;

struct WalkOperand {
  uint64_t strides[kWalkAxes];  // In elements. The stride of the columns is 1 or 0.
  uint64_t columns;             // An input may have fewer columns than the outputs.
  uint32_t element_bytes;
};

// The shape that all operands are iterated over, and where the elements of each lie in memory.
struct Walk {
  uint64_t shape[kWalkAxes];
  WalkOperand operands[kMaxOperands];
};

struct ElementwiseTiling {
  Walk walk;
  uint32_t capacity;  // The elements that a tile holds.
  uint32_t tile_rows;
  uint32_t tile_columns;
  // The elements from one row of a tile to the next. It is 0 if the rows lie end to end, as they do in GM.
  uint32_t pitch;
  uint32_t ub_offsets[kMaxOperands];  // In bytes, from the start of the input or output buffer.
  uint32_t input_bytes;
  uint32_t output_bytes;
  uint32_t scratch_floats;
  uint32_t bypass_l2;  // A bit for each input that is loaded past L2.
  TileBudget temporaries;
};

}  // namespace cannery
