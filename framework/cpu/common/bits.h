// Sets of up to 64 things, as the bits of a word.
#pragma once

#include <cstdint>

namespace cannery {

constexpr int kWordBits = 64;

// The word with the lowest `count` bits set; any count from 0 up will do.
constexpr uint64_t LowBits(int64_t count) {
  return count < kWordBits ? (uint64_t{1} << count) - 1 : ~uint64_t{0};
}

inline int CountBits(uint64_t bits) { return __builtin_popcountll(bits); }

// Needs a set bit.
inline int LowestBit(uint64_t bits) { return __builtin_ctzll(bits); }

}  // namespace cannery
