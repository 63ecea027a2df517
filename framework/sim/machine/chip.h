#pragma once

#include <cstdint>

namespace cannery::sim {

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRepeatBytes = 256;
constexpr uint32_t kRepeatBlocks = kRepeatBytes / kBlockBytes;
constexpr uint32_t kCacheLineBytes = 64;

template <typename T>
constexpr T DivideUp(T value, uint32_t unit) {
  return (value + unit - 1) / unit;
}

template <typename T>
constexpr T RoundUp(T value, uint32_t unit) {
  return DivideUp(value, unit) * unit;
}

// The values of __NPU_ARCH__.
enum class Architecture : uint32_t { k310p = 2002, k910 = 2201, k950 = 3510 };

struct ChipFacts {
  const char* soc;
  Architecture architecture;
  uint32_t cores, megahertz, tick_megahertz;
  uint32_t ub_bytes;           // that InitBuffer can hand out
  uint32_t scratch_address;    // where some calls keep temporary data, whoever else does
  uint32_t reported_ub_bytes;  // by GetCoreMemSize
};

// Throws std::invalid_argument for an unknown name.
const ChipFacts& FindChip(const char* soc);

}  // namespace cannery::sim
