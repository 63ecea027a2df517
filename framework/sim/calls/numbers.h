// Element types, and arrays of them as the host computes with them.
#pragma once

#include <cstring>

#include "ascendc/float16.h"
#include "machine/core.h"

namespace cannery::sim {

// An int4b_t counts as a byte here, and as 4 bits in WidthOf.
constexpr uint32_t BytesOf(Type type) {
  return type < Type::kF16    ? 1 << (static_cast<int>(type) / 2)
         : type == Type::kF32 ? 4
         : type == Type::kI4  ? 1
                              : 2;
}

constexpr uint32_t WidthOf(Type type) { return type == Type::kI4 ? 4 : 8 * BytesOf(type); }

constexpr bool IsFloat(Type type) { return (SetOf(type) & (kFloats | kBfloat16)) != 0; }

template <typename T>
constexpr Type kIntegerType = static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);

// Calls visit(T{}) for the unsigned T of that size.
template <typename Visit>
void WithWord(uint32_t bytes, Visit visit) {
  bytes == 1   ? visit(uint8_t{})
  : bytes == 2 ? visit(uint16_t{})
  : bytes == 4 ? visit(uint32_t{})
               : visit(uint64_t{});
}

template <typename Visit>
void WithInteger(Type type, Visit visit) {
  WithWord(BytesOf(type), [&](auto word) {
    static_cast<int>(type) % 2 ? visit(word) : visit(std::make_signed_t<decltype(word)>{});
  });
}

// UB as an array of T. Where a launch goes on after a misaligned operand, so must the host.
template <typename T>
class Array {
 public:
  explicit Array(const void* bytes) : bytes_(static_cast<uint8_t*>(const_cast<void*>(bytes))) {}

  T operator[](size_t index) const {
    T value;
    memcpy(&value, bytes_ + index * sizeof(T), sizeof(T));
    return value;
  }
  void Set(size_t index, T value) const { memcpy(bytes_ + index * sizeof(T), &value, sizeof(T)); }
  uint8_t* bytes() const { return bytes_; }

 private:
  uint8_t* bytes_;
};

// Floats are used where they lie; the 16-bit types are widened into scratch.
Array<float> AsFloats(Core& core, Type type, const uint8_t* data, size_t count);
// Rounds to nearest even.
void StoreFloats(Type type, uint8_t* data, Array<float> values, size_t count);

// If the control register says so, infinities of a 16-bit type become its largest numbers, and NaN 0.
void SaturateIfSet(const Core& core, Type type, uint8_t* data, size_t count);

inline float RoundedTo(Type type, float value) {
  return type == Type::kF32   ? value
         : type == Type::kF16 ? HalfFormat::Widen(HalfFormat::Narrow(value))
                              : Bfloat16Format::Widen(Bfloat16Format::Narrow(value));
}

// A NaN wins, and -0 is less than +0.
inline float Maximum(float a, float b) {
  const float equal = FloatFromBits(FloatBits(a) & FloatBits(b)), larger = (a > b) | (a != a) ? a : b;
  return a == b ? equal : larger;
}

inline float Minimum(float a, float b) { return -Maximum(-a, -b); }

// Makes each lane of `result` wholly undefined if any bit of that lane of `source` is.
void SpreadUndefined(uint8_t* result, uint32_t result_bytes, const uint8_t* source, uint32_t source_bytes,
                     size_t count);

}  // namespace cannery::sim
