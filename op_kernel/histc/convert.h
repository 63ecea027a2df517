// Converts a tile of values to the 32-bit types that the vector unit computes in. Each function leaves its
// result in Scratch::keys and may overwrite Scratch::spare.
#pragma once

#include "core.h"

namespace cannery::histc {

template <class Byte>
__aicore__ inline void WidenBytes(const Scratch& scratch, const Tile<Byte>& values, uint32_t count) {
  const Tile<half> halves = As<half>(scratch.spare);
  AscendC::Cast(halves, values, AscendC::RoundMode::CAST_NONE, count);
  AscendC::Cast(scratch.keys, halves, AscendC::RoundMode::CAST_RINT, count);
}

// May overwrite `values`.
__aicore__ inline void WidenInt16(const Scratch& scratch, const Tile<int16_t>& values, uint32_t count) {
  using AscendC::RoundMode;
#if __NPU_ARCH__ == 2002
  // The only cast from int16 is to half. A half holds the low byte exactly, and the rest of the value too.
  Arena arena(scratch.spare);
  const auto low_bytes = arena.Take<int16_t>(kTile / 2), byte_mask = arena.Take<int16_t>(kTile / 2);
  AscendC::Duplicate(byte_mask, int16_t{0xff}, count);
  AscendC::And(low_bytes, values, byte_mask, count);
  AscendC::Sub(values, values, low_bytes, count);

  const Tile<half> high_halves = As<half>(byte_mask), low_halves = As<half>(values);
  AscendC::Cast(high_halves, values, RoundMode::CAST_NONE, count);
  AscendC::Cast(scratch.keys, high_halves, RoundMode::CAST_RINT, count);
  AscendC::Cast(low_halves, low_bytes, RoundMode::CAST_NONE, count);
  const Words low_words = scratch.spare;
  AscendC::Cast(low_words, low_halves, RoundMode::CAST_RINT, count);
  AscendC::Add(scratch.keys, scratch.keys, low_words, count);
#else
  const Tile<float> floats = As<float>(scratch.spare);
  AscendC::Cast(floats, values, RoundMode::CAST_NONE, count);
  AscendC::Cast(scratch.keys, floats, RoundMode::CAST_RINT, count);
#endif
}

// Overwrites `words`.
__aicore__ inline bool AllZero(const Words& words, uint32_t count) {
  while (count > kBlockLanes) {
    const uint32_t kept = RoundUp(CeilDiv(count, 2), kBlockLanes);
    AscendC::Or(As<uint16_t>(words), As<uint16_t>(words), As<uint16_t>(words[kept]), 2 * (count - kept));
    count = kept;
  }
  WaitFor<HardEvent::V_S>();  // for the vector unit to fold the words into one block
  int32_t any = 0;
  for (uint32_t i = 0; i < count; ++i) any |= words.GetValue(i);
  WaitFor<HardEvent::S_V>();  // for these reads to finish, before the tile is used again
  return any == 0;
}

// Returns whether all values fit int32; otherwise the result means nothing. A value fits if its high word
// only repeats the sign of its low word. `count` is at most half a tile.
__aicore__ inline bool NarrowInt64(const Core& core, const Tile<int64_t>& values, uint32_t count) {
  Arena arena(core.scratch().spare);
  const Words offsets = arena.Take<int32_t>(kTile / 2), high_words = arena.Take<int32_t>(kTile / 2);
  const Words low_words = core.scratch().keys;
  core.Ramp(offsets, 0, sizeof(int64_t), count);
  AscendC::Gather(low_words, As<int32_t>(values), As<uint32_t>(offsets), 0, count);
  AscendC::Gather(high_words, As<int32_t>(values), As<uint32_t>(offsets), sizeof(int32_t), count);

  const Words& mismatches = offsets;
  SpreadSignBits(mismatches, low_words, count);
  AscendC::Sub(mismatches, mismatches, high_words, count);
  return AllZero(mismatches, count);
}

}  // namespace cannery::histc
