#pragma once

#include <cstdint>

#include "api.h"

namespace cannery::sim {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRepeatBytes = 256;
constexpr uint32_t kRepeatBlocks = kRepeatBytes / kBlockBytes;
constexpr uint32_t kCacheLineBytes = 64;
constexpr int32_t kEventIds = 8;  // for each pair of pipes

template <typename T>
constexpr T CeilDiv(T value, uint32_t unit) {
  return (value + unit - 1) / unit;
}

template <typename T>
constexpr T RoundUp(T value, uint32_t unit) {
  return CeilDiv(value, unit) * unit;
}

// The values of __NPU_ARCH__.
enum class Architecture : uint32_t { k310p = 2002, k910 = 2201, k950 = 3510 };

using ChipFacts = CannerySimChip;

inline Architecture ArchitectureOf(const ChipFacts& chip) {
  return static_cast<Architecture>(chip.architecture);
}

// Throws std::invalid_argument for an unknown name.
const ChipFacts& FindChip(const char* soc);

}  // namespace cannery::sim
