// Which element types each chip takes in each call.
#pragma once

#include "constants.h"
#include "number_types.h"
#include "traits.h"

namespace cannery::sim {

template <typename T>
constexpr Type TypeOf() {
  if (std::is_same_v<T, float>) return Type::kF32;
  if (std::is_same_v<T, half>) return Type::kF16;
  if (std::is_same_v<T, bfloat16_t>) return Type::kBf16;
  if (std::is_same_v<T, int4b_t>) return Type::kI4;
  if (!std::is_integral_v<T> || std::is_same_v<T, bool>) return Type::kOther;
  return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
}

template <typename T>
constexpr Type kTypeOf = TypeOf<T>();

// A tensor of bool is one of bytes.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// Two int4b_t share a byte of a tensor.
template <typename T>
constexpr uint32_t kBitsOf = std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T);

template <typename... T>
constexpr TypeSet kTypes = (SetOf(kTypeOf<T>) | ...);

constexpr TypeSet OnThisChip(ChipTypes types) {
  return kIs310p ? types.on_310p : kIs950 ? types.on_950 : types.on_910;
}

constexpr TypeSet kInstructionTypes[] = {
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) OnThisChip(types),
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) OnThisChip(types),
#include "instruction_table.inc"
};

constexpr TypeSet SupportedTypes(Op op) { return kInstructionTypes[static_cast<int>(op)]; }

}  // namespace cannery::sim

#define CANNERY_SIM_REQUIRE(call, T, types) \
  static_assert(::cannery::sim::kTypes<T> & (types), "this chip has no " #call " for this element type")
#define CANNERY_SIM_REQUIRE_OP(call, T, op) \
  CANNERY_SIM_REQUIRE(call, T, ::cannery::sim::SupportedTypes(::cannery::sim::Op::op))
