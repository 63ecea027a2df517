// System values and the scalar unit's own instructions.
#pragma once

#include "cast.h"

namespace AscendC {

inline int64_t GetBlockIdx() { return sim::BlockIndex(); }
inline int64_t GetBlockNum() { return sim::BlockCount(); }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetSubBlockNum() { return 1; }
inline int64_t GetTaskRatio() { return 1; }
inline int64_t GetTaskRation() { return 1; }
inline int64_t GetSystemCycle() { return sim::SystemTicks(); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return sim::kIs950 ? TOTAL_UB_SIZE : 0; }
inline uint32_t GetRuntimeUBSize() { return GetUBSizeInBytes(); }
constexpr uint32_t GetVecLen() { return sim::kIs950 ? ONE_REPEAT_BYTE_SIZE : 0; }
inline void Trap() { sim::Abort("the kernel called Trap"); }

// The simulator keeps no system workspace, so the user's part starts where the argument does.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return sim::MarkWorkspace(workspace); }
inline void SetSysWorkspace(GM_ADDR workspace) { sim::SetSystemWorkspace(workspace); }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { sim::SetSystemWorkspace(workspace); }

// Hints to caches, and to a check that only some of CANN's builds make. They change no result.
inline void ICachePreLoad(int64_t) {}
inline void PRELOAD(int64_t) {}
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
template <typename T>
void OOMCheckAddrRange(T*, uint64_t) {}

template <typename T>
CANNERY_SIM_CALL T ReadGmByPassDCache(T* address) {
  CANNERY_SIM_REQUIRE(ReadGmByPassDCache, T, sim::OnThisChip(sim::From910(sim::kIntegers)));
  return sim::ReadGmDirectly(address, sizeof(T));
}

template <typename T>
CANNERY_SIM_CALL void WriteGmByPassDCache(T* address, T value) {
  CANNERY_SIM_REQUIRE(WriteGmByPassDCache, T, sim::OnThisChip(sim::From910(sim::kIntegers)));
  sim::WriteGmDirectly(address, value, sizeof(T));
}

#define CANNERY_SIM_ATOMIC(Name, update, types)                                                         \
  template <typename T>                                                                                 \
  CANNERY_SIM_CALL T Name(T* address, T value) {                                                        \
    CANNERY_SIM_REQUIRE(Name, T, sim::OnThisChip(sim::Only950(types)));                                 \
    return sim::FromBits<T>(sim::UpdateGm(#Name, sim::Update::update, address, sim::Immediate(value))); \
  }

CANNERY_SIM_ATOMIC(AtomicAdd, kAdd, sim::kIntegers32 | sim::kIntegers64 | sim::kFloat)
CANNERY_SIM_ATOMIC(AtomicMax, kMax, sim::kIntegers32 | sim::kIntegers64 | sim::kFloat)
CANNERY_SIM_ATOMIC(AtomicMin, kMin, sim::kIntegers32 | sim::kIntegers64 | sim::kFloat)
CANNERY_SIM_ATOMIC(AtomicExch, kExchange, sim::kUint32 | sim::kUint64)
#undef CANNERY_SIM_ATOMIC

template <typename T>
CANNERY_SIM_CALL T AtomicCas(T* address, T expected, T value) {
  CANNERY_SIM_REQUIRE(AtomicCas, T, sim::OnThisChip(sim::Only950(sim::kUint32 | sim::kUint64)));
  return sim::UpdateGm("AtomicCas", sim::Update::kCompareAndSwap, address, sim::Immediate(value), expected);
}

inline void InitSocState() {
  sim::ClearAtomic();
  SetMaskNorm();
  ResetMask();
}

template <int kBit>
CANNERY_SIM_CALL int64_t GetBitCount(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1);
  int64_t count = 0;
  for (value = kBit ? value : ~value; value != 0; value &= value - 1) ++count;
  return count;
}

template <int kBit>
CANNERY_SIM_CALL int64_t GetSFFValue(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1);
  return __builtin_ffsll(kBit ? value : ~value) - 1;
}

CANNERY_SIM_CALL int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

CANNERY_SIM_CALL int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : CountLeadingZero(value < 0 ? ~value : value) - 1;
}

template <typename From, typename To, RoundMode kMode>
CANNERY_SIM_CALL To Cast(From value) {
  static_assert(
      std::is_same_v<From, float> &&
          (std::is_same_v<To, half> ? kMode == RoundMode::CAST_ODD
                                    : std::is_same_v<To, int32_t> && kMode >= RoundMode::CAST_RINT &&
                                          kMode <= RoundMode::CAST_ROUND),
      "the scalar unit casts float to int32_t (RINT, FLOOR, CEIL, ROUND) or to half (ODD)");
  const uint64_t bits = sim::ConvertScalar(sim::BitsOf(value), sim::Type::kF32, sim::kTypeOf<To>,
                                           static_cast<sim::Rounding>(kMode));
  To result;
  __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(To));
  return result;
}

#if __NPU_ARCH__ != 2002
inline bfloat16_t ToBfloat16(const float& value) { return value; }
inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t Cast(const float& value) { return value; }
inline float Cast(const bfloat16_t& value) { return value; }
#endif

// The older names.
template <int kBit>
int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}

template <int kBit>
int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}

inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <typename From, typename To, RoundMode kMode>
To ScalarCast(From value) {
  return Cast<From, To, kMode>(value);
}

}  // namespace AscendC

inline GM_ADDR GetSysWorkSpacePtr() { return cannery::sim::SystemWorkspace(); }
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { cannery::sim::SetSystemWorkspace(workspace); }
