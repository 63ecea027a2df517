// What vector calls and copies leave behind for later calls, apart from the masks.
#pragma once

#include <cstdint>
#include <optional>

#include "ascendc/instructions.h"

namespace cannery::sim {

struct VectorRegisters {
  // Bits that a reduction left, unless none has run or they stem from unwritten UB.
  using Result = std::optional<uint64_t>;

  std::optional<float> dequantisation_scale;
  std::optional<uint64_t> padding;
  Result sum;      // of the last ReduceSum
  Result extreme;  // of the last maximum or minimum, with its index in the upper half
  uint64_t kept_lanes = 0;
  CopyLoops load_loops, store_loops;
};

}  // namespace cannery::sim
