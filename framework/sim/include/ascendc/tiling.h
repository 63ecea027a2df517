// How a kernel reads its tiling data and its tiling key. CANN's build generates these macros for each kernel.
#pragma once

#include "language.h"

// Leaves a fact in the preprocessed text, where cannery.sim.load reads it, as CANN's build does.
#define CANNERY_SIM_QUOTE(...) #__VA_ARGS__
#define CANNERY_SIM_NOTE(topic, ...) \
  static_assert(true, "cannery " #topic ": " CANNERY_SIM_QUOTE(__VA_ARGS__));

// cannery.sim.load defines CANNERY_SIM_TILING_STRUCT where the host code or the tiling key chooses the
// struct.
#define REGISTER_TILING_DEFAULT(...) \
  CANNERY_SIM_NOTE(default struct, __VA_ARGS__) CANNERY_SIM_DEFAULT_TILING(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) CANNERY_SIM_NOTE(struct if, condition, __VA_ARGS__)
#define REGISTER_NONE_TILING CANNERY_SIM_NOTE(no struct, )
#ifdef CANNERY_SIM_TILING_STRUCT
#define CANNERY_SIM_DEFAULT_TILING(...)
#else
#define CANNERY_SIM_DEFAULT_TILING(...) using CannerySimTiling [[maybe_unused]] = __VA_ARGS__;
#define CANNERY_SIM_TILING_STRUCT CannerySimTiling
#endif

#define GET_TILING_DATA_WITH_STRUCT(type, name, address) \
  type name;                                             \
  ::cannery::sim::ReadTiling(&name, address, sizeof(name));
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(CANNERY_SIM_TILING_STRUCT, name, address)
#define GET_TILING_DATA_MEMBER(type, member, name, address)                        \
  GET_TILING_DATA_WITH_STRUCT(decltype(static_cast<type*>(nullptr)->member), name, \
                              (address) + __builtin_offsetof(type, member))

#define __tiling_data_ptr__ __gm__ const
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, pointer, address) const type* pointer = (const type*)(address);
#define COPY_TILING_WITH_STRUCT(type, address, pointer)      \
  GET_TILING_DATA_WITH_STRUCT(type, pointer##_copy, address) \
  const type* pointer = &pointer##_copy;
#define COPY_TILING_WITH_ARRAY(element, length, address, pointer) \
  using pointer##_array = element[length];                        \
  COPY_TILING_WITH_STRUCT(pointer##_array, address, pointer)

// CANN compiles a kernel once for each key, and so does cannery.sim.load. cannery.sim.compile makes one
// binary for all of a kernel's keys.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR ::cannery::sim::TilingKey()
#endif
// CANN reads the keys from the preprocessed text, so only a literal will do.
#define CANNERY_SIM_LITERAL(key) #key[0] >= '0' && #key[0] <= '9'
#define TILING_KEY_IS(key) (TILING_KEY_VAR == ::cannery::sim::LiteralKey<CANNERY_SIM_LITERAL(key)>(key))
#define TILING_KEY_LIST(...) ::cannery::sim::IsKeyAmong(TILING_KEY_VAR, __VA_ARGS__)

namespace cannery::sim {

template <bool kIsLiteral>
constexpr uint64_t LiteralKey(uint64_t key) {
  static_assert(kIsLiteral, "TILING_KEY_IS takes a number or a macro, not a constexpr or an enum");
  return key;
}

template <typename... Keys>
constexpr bool IsKeyAmong(uint64_t key, Keys... keys) {
  return ((key == static_cast<uint64_t>(keys)) || ...);
}

}  // namespace cannery::sim
