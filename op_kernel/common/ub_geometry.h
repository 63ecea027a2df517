// How the vector unit sees UB, in 32-bit lanes. Host and kernel share this file.
//
// A tile is even if it starts at a multiple of kBankLanes, and odd if it starts kRepeatLanes after one. An
// instruction reads an even and an odd tile without a bank conflict.
#pragma once

#include <cstdint>

namespace cannery {

constexpr uint32_t kBlockLanes = 8;    // Operands start on a block.
constexpr uint32_t kRepeatLanes = 64;  // One repeat of an instruction covers this many.
constexpr uint32_t kBankLanes = 128;   // Addresses this far apart lie in the same bank group.
constexpr uint32_t kMaxRepeats = 255;
constexpr uint32_t kBlockBytes = kBlockLanes * sizeof(float);

// How many temporary tiles a formula takes.
struct TileBudget {
  uint32_t even;
  uint32_t odd;
};

}  // namespace cannery
