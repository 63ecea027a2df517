// Masks on the scalar unit, which takes them 64 bits at a time.
#pragma once

#include "../nms_rotated_tiling.h"

namespace cannery {

constexpr uint32_t kBitsPerWord = 64;
constexpr uint32_t kPlaneWords = kPlaneBits / kBitsPerWord;  // The words of one mask in one plane.

// Word number `word` of the mask whose lowest `count` bits are set.
__aicore__ inline uint64_t FirstBits(uint32_t count, uint32_t word = 0) {
  const uint32_t first = word * kBitsPerWord;
  return count <= first ? 0 : UINT64_MAX >> (kBitsPerWord - Min(count - first, kBitsPerWord));
}

__aicore__ inline uint64_t BitOf(uint32_t place) { return uint64_t{1} << place % kBitsPerWord; }

}  // namespace cannery
