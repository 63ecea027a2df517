#pragma once

#include <cstddef>
#include <type_traits>

#include "base/chip.h"

namespace cannery::sim {

// Bytes with their shadow, in which a set bit marks a bit that stems from unwritten UB.
struct Values {
  uint8_t* data;
  uint8_t* undefined;

  Values operator+(size_t bytes) const { return {data + bytes, undefined + bytes}; }
  void CopyFrom(Values source, size_t bytes) const {
    const auto copy = [&](auto size) {
      __builtin_memcpy(data, source.data, size);
      __builtin_memcpy(undefined, source.undefined, size);
    };
    // Strided operands move block by block, which is far quicker with the size known.
    bytes == kBlockBytes ? copy(std::integral_constant<size_t, kBlockBytes>{}) : copy(bytes);
  }
};

inline bool AnySet(const uint8_t* bytes, size_t count) {
  uint8_t any = 0;
  for (size_t i = 0; i < count; ++i) any |= bytes[i];
  return any != 0;
}

}  // namespace cannery::sim
