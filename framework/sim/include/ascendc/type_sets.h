// Element types, and the sets of them in which each chip has an instruction.
#pragma once

#include <stdint.h>

namespace cannery::sim {

enum class Type : uint8_t { kI8, kU8, kI16, kU16, kI32, kU32, kI64, kU64, kF16, kBf16, kF32, kI4, kOther };

using TypeSet = uint32_t;

constexpr TypeSet SetOf(Type type) { return 1u << static_cast<int>(type); }

constexpr TypeSet kNoTypes = 0;
constexpr TypeSet kInt8 = SetOf(Type::kI8), kInt16 = SetOf(Type::kI16), kInt32 = SetOf(Type::kI32),
                  kInt64 = SetOf(Type::kI64);
constexpr TypeSet kUint8 = SetOf(Type::kU8), kUint16 = SetOf(Type::kU16), kUint32 = SetOf(Type::kU32),
                  kUint64 = SetOf(Type::kU64);
constexpr TypeSet kHalf = SetOf(Type::kF16), kBfloat16 = SetOf(Type::kBf16), kFloat = SetOf(Type::kF32);

constexpr TypeSet kFloats = kHalf | kFloat;
constexpr TypeSet kIntegers8 = kInt8 | kUint8, kIntegers16 = kInt16 | kUint16, kIntegers32 = kInt32 | kUint32,
                  kIntegers64 = kInt64 | kUint64;
constexpr TypeSet kIntegers = kIntegers8 | kIntegers16 | kIntegers32 | kIntegers64;
constexpr TypeSet kWords = kFloats | kIntegers16 | kIntegers32;
constexpr TypeSet kSignedWords = kFloats | kInt16 | kInt32;
constexpr TypeSet kAnyType = kFloats | kBfloat16 | kIntegers;

struct ChipTypes {
  TypeSet on_310p, on_910, on_950;

  constexpr TypeSet OnAnyChip() const { return on_310p | on_910 | on_950; }
};

// The ways to fill a table's column of types.
constexpr ChipTypes Everywhere(TypeSet types, TypeSet more_on_950 = kNoTypes) {
  return {types, types, types | more_on_950};
}
constexpr ChipTypes From910(TypeSet types, TypeSet more_on_950 = kNoTypes) {
  return {kNoTypes, types, types | more_on_950};
}
constexpr ChipTypes Only950(TypeSet types) { return {kNoTypes, kNoTypes, types}; }
constexpr ChipTypes PerChip(TypeSet on_310p, TypeSet on_910, TypeSet on_950) {
  return {on_310p, on_910, on_950};
}

}  // namespace cannery::sim
