// Which element types each chip takes in each call.
#pragma once

#include "language.h"

namespace cannery::sim {

template <typename T>
constexpr Type TypeOf() {
  if (std::is_same_v<T, float>) return Type::kF32;
  if (std::is_same_v<T, half>) return Type::kF16;
  if (std::is_same_v<T, bfloat16_t>) return Type::kBf16;
  if (!std::is_integral_v<T> || std::is_same_v<T, bool>) return Type::kOther;
  return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
}

template <typename T>
constexpr Type kTypeOf = TypeOf<T>();

using TypeSet = uint32_t;

template <typename... T>
constexpr TypeSet kTypes = ((1u << static_cast<int>(kTypeOf<T>)) | ...);

constexpr TypeSet kFloats = kTypes<half, float>;
constexpr TypeSet kBrain = kTypes<bfloat16_t>;
constexpr TypeSet kIntegers8 = kTypes<int8_t, uint8_t>;
constexpr TypeSet kIntegers16 = kTypes<int16_t, uint16_t>;
constexpr TypeSet kIntegers32 = kTypes<int32_t, uint32_t>;
constexpr TypeSet kIntegers64 = kTypes<int64_t, uint64_t>;
constexpr TypeSet kIntegers = kIntegers8 | kIntegers16 | kIntegers32 | kIntegers64;
constexpr TypeSet kWords = kFloats | kIntegers16 | kIntegers32;
constexpr TypeSet kAnyType = kFloats | kBrain | kIntegers;

constexpr TypeSet ByChip(TypeSet on_310p, TypeSet on_910, TypeSet on_950) {
  return kIs310p ? on_310p : kIs950 ? on_950 : on_910;
}

constexpr TypeSet kDuplicateTypes = ByChip(kWords | kBrain, kWords | kBrain, kAnyType);

// Whether products of two Source values may be added to a Sum.
template <typename Sum, typename Source>
constexpr bool kAccumulates =
    std::is_same_v<Sum, Source> || (kTypeOf<Sum> == Type::kF32 && kTypeOf<Source> == Type::kF16);

constexpr TypeSet SupportedTypes(Op op) {
  constexpr TypeSet kSigned = kFloats | kTypes<int16_t, int32_t>;
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kMax:
    case Op::kMin:
      return ByChip(kSigned, kSigned, kSigned | kBrain | kIntegers64);
    case Op::kAddRelu:
    case Op::kSubRelu:
      return kFloats | kTypes<int16_t>;
    case Op::kMulAddDst:
      return kFloats;
    case Op::kAxpy:
    case Op::kFusedMulAdd:
      return ByChip(kFloats, kFloats, kFloats | kBrain);
    case Op::kAbs:
      return ByChip(kFloats, kFloats, kSigned | kTypes<int8_t, int64_t>);
    case Op::kRelu:
      return kFloats | kTypes<int32_t>;
    case Op::kAnd:
    case Op::kOr:
    case Op::kNot:
      return ByChip(kIntegers16, kIntegers16, kIntegers);
    case Op::kShiftLeft:
    case Op::kShiftRight:
      return ByChip(0, kIntegers16 | kIntegers32, kIntegers);
    case Op::kCopy:
      return ByChip(0, kWords | kBrain, kAnyType);
    case Op::kCompare:
      return ByChip(kFloats, kFloats | kTypes<int32_t>, kAnyType);
    case Op::kSelect:
      return ByChip(kFloats, kFloats, kAnyType);
    case Op::kBrcb:
    case Op::kGatherMask:
      return ByChip(kWords, kWords | kBrain, kWords | kBrain | kIntegers8);
    case Op::kGather:
      return ByChip(kWords, kWords | kBrain, kAnyType & ~kIntegers64);
    case Op::kGatherBlocks:
      return ByChip(0, kTypes<uint16_t, uint32_t>, kAnyType);
    case Op::kScatter:
      return ByChip(kFloats | kTypes<uint16_t, uint32_t>, 0, kAnyType);
    case Op::kTranspose:
      return kWords;
    case Op::kSort32:
    case Op::kMergeSort:
      return ByChip(0, kFloats, kFloats);
    default:
      return kFloats;
  }
}

}  // namespace cannery::sim

#define CANNERY_SIM_REQUIRE(call, T, types) \
  static_assert(::cannery::sim::kTypes<T> & (types), "this chip has no " #call " for this element type")
#define CANNERY_SIM_REQUIRE_OP(call, T, op) \
  CANNERY_SIM_REQUIRE(call, T, ::cannery::sim::SupportedTypes(::cannery::sim::Op::op))
