// Casts between integers and floats that work on every chip, ascend310p included.
#pragma once

#include "float_range.h"
#include "tile.h"

namespace cannery {

// Turns whole numbers, of a size below 2^22, from float into int32_t. dst may be src.
__aicore__ inline void ToInteger(const Tile<int32_t>& dst, const Tile<float>& src, uint32_t count) {
#if __NPU_ARCH__ == 2002  // The manual of ascend310p lists no such cast.
  ordered::Adds(As<float>(dst), src, kRounder<float>, static_cast<int32_t>(count));
  ordered::Adds(dst, dst, -kRounderBits, static_cast<int32_t>(count));
#else
  ordered::Cast(dst, src, AscendC::RoundMode::CAST_RINT, count);
#endif
}

// Casts v.count() lanes, a multiple of kRepeatLanes. Takes 2 even temporaries and 1 odd.
__aicore__ inline void ShortsToFloats(TileLanes v, const Tile<float>& dst, const Tile<int16_t>& src) {
  constexpr AscendC::RoundMode kExact = AscendC::RoundMode::CAST_NONE;
#if __NPU_ARCH__ == 2002  // ascend310p has no such cast, so it casts the two bytes and adds them up.
  const Tile<float> bytes = v.Even(2);
  const Tile<half> halves = As<half>(v.Odd());
  const auto repeats = static_cast<uint8_t>(v.count() / kRepeatLanes);
  uint64_t high_bytes[2] = {0xaaaaaaaaaaaaaaaa, 0xaaaaaaaaaaaaaaaa};
  ordered::Cast(halves, As<uint8_t>(src), kExact, 2 * v.count());
  ordered::Cast(halves, As<int8_t>(src), kExact, high_bytes, repeats, AscendC::UnaryRepeatParams(1, 1, 8, 4));
  ordered::Muls(halves, halves, static_cast<half>(256.0f), high_bytes, repeats, AscendC::UnaryRepeatParams());
  ordered::Cast(bytes, halves, kExact, 2 * v.count());
  ordered::PairReduceSum(dst, bytes, 2 * repeats, static_cast<int32_t>(kRepeatLanes), 1, 1, 8);
#else
  ordered::Cast(dst, src, kExact, v.count());
#endif
}

}  // namespace cannery
