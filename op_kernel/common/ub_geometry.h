// How the vector unit sees UB, in 32-bit lanes. For host and kernel.
#pragma once

#include <cstdint>

namespace cannery {

constexpr uint32_t kBlockLanes = 8;    // Operands start on a block.
constexpr uint32_t kRepeatLanes = 64;  // What one repeat of an instruction covers.
constexpr uint32_t kBankLanes = 128;   // Addresses this far apart lie in the same bank group.
constexpr uint32_t kMaxRepeats = 255;
constexpr uint32_t kBlockBytes = kBlockLanes * sizeof(float);

// How many temporary tiles a formula takes.
struct TileBudget {
  uint32_t even;
  uint32_t odd;
};

}  // namespace cannery
