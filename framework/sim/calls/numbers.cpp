#include "calls/numbers.h"

namespace cannery::sim {

Array<float> AsFloats(Core& core, Type type, const uint8_t* data, size_t count) {
  if (type == Type::kF32) return Array<float>(data);
  const Array<uint16_t> narrow(data);
  const Array<float> wide(core.Scratch(count * sizeof(float)).data);
  if (type == Type::kF16) {
    for (size_t i = 0; i < count; ++i) wide.Set(i, HalfFormat::Widen(narrow[i]));
  } else {
    for (size_t i = 0; i < count; ++i) wide.Set(i, Bfloat16Format::Widen(narrow[i]));
  }
  return wide;
}

void StoreFloats(Type type, uint8_t* data, Array<float> values, size_t count) {
  const Array<uint16_t> narrow(data);
  if (type == Type::kF16) {
    for (size_t i = 0; i < count; ++i) narrow.Set(i, HalfFormat::Narrow(values[i]));
  } else if (type == Type::kBf16) {
    for (size_t i = 0; i < count; ++i) narrow.Set(i, Bfloat16Format::Narrow(values[i]));
  } else if (data != values.bytes()) {
    memcpy(data, values.bytes(), count * sizeof(float));
  }
}

void SaturateIfSet(const Core& core, Type type, uint8_t* data, size_t count) {
  if ((core.registers.control & (kKeepsInfinities | kIsGlobalMode)) != kIsGlobalMode ||
      !(SetOf(type) & (kHalf | kBfloat16)))
    return;
  const uint16_t infinity = type == Type::kF16 ? 0x7c00 : 0x7f80;
  const Array<uint16_t> lanes(data);
  for (size_t i = 0; i < count; ++i) {
    const uint16_t magnitude = lanes[i] & 0x7fff;
    if (magnitude >= infinity) lanes.Set(i, magnitude == infinity ? lanes[i] - 1 : 0);
  }
}

void SpreadUndefined(uint8_t* result, uint32_t result_bytes, const uint8_t* source, uint32_t source_bytes,
                     size_t count) {
  if (!AnySet(source, count * source_bytes)) return;
  WithWord(source_bytes, [&](auto source_word) {
    WithWord(result_bytes, [&](auto result_word) {
      const Array<decltype(source_word)> from(source);
      const Array<decltype(result_word)> to(result);
      for (size_t i = 0; i < count; ++i) to.Set(i, to[i] | -static_cast<decltype(result_word)>(from[i] != 0));
    });
  });
}

}  // namespace cannery::sim
