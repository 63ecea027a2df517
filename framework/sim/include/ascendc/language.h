// What the device compiler and the operator project add to C++: qualifiers, built-in types and macros.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <cstdint>
#include <type_traits>

#include "float16.h"
#include "instructions.h"
#include "uncounted.h"

// cannery.sim.compile knows kernels and device functions by these attributes, which are otherwise harmless.
#define __global__ __attribute__((used, noinline, no_icf))
#define __aicore__ __attribute__((no_icf))
#define __vector__
#define __mix__(cube_cores, vector_cores)
#define __schedmode__(mode)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __sync_alias__
#define __sync_noalias__
#define __forceinline__ inline __attribute__((always_inline))
#define __gm__
#ifndef __ubuf__  // cannery.sim.compile keeps the word, to find the casts to such pointers.
#define __ubuf__
#endif
#define GM_ADDR __gm__ uint8_t*

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
#define ASSERT(condition) ((condition) ? void() : ::cannery::sim::Abort("ASSERT(" #condition ") failed"))
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define KERNEL_LOG(...)  // Only CANN's debugger for CPUs prints these.

#define KERNEL_TASK_TYPE_DEFAULT(type) ::cannery::sim::DeclareMixedLaunch((type) != KERNEL_TYPE_AIV_ONLY)
#define KERNEL_TASK_TYPE(key, type) ::cannery::sim::DeclareMixedLaunchFor(key, (type) != KERNEL_TYPE_AIV_ONLY)

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE
};

namespace AscendC {
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
}

// The 310P has no separate vector cores.
constexpr int32_t g_coreType = __NPU_ARCH__ == 2002 ? AscendC::MIX : AscendC::AIV;

namespace cannery::sim {

constexpr bool kIs310p = __NPU_ARCH__ == 2002;
constexpr bool kIs950 = __NPU_ARCH__ == 3510;

// The API's headers come before the kernel's source, so this macro counts only as an option of the compiler.
#ifdef NO_OVERLAP_IN_MULTI_REPEAT
constexpr bool kRepeatsAreUnordered = true;
#else
constexpr bool kRepeatsAreUnordered = false;
#endif

// cannery.sim.compile puts these into each cast to a __ubuf__ pointer.
class UbPointer {
 public:
  template <typename T>
  explicit UbPointer(T address) : address_(UbAddress((uintptr_t)address)) {}
  template <typename T>
  operator T*() const {
    return static_cast<T*>(address_);
  }

 private:
  void* address_;
};

template <typename Pointer, typename T>
Pointer UbCast(T address) {
  return UbPointer(address);
}

template <typename Format>
class Float16 {
 public:
  Float16() = default;
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  constexpr Float16(T value) : bits_(Narrow(static_cast<float>(value))) {}
  CANNERY_SIM_CALL constexpr operator float() const { return Format::Widen(bits_); }

 private:
  static CANNERY_SIM_CALL constexpr uint16_t Narrow(float value) { return Format::Narrow(value); }

  uint16_t bits_;
};

}  // namespace cannery::sim

using half = cannery::sim::Float16<cannery::sim::HalfFormat>;
using bfloat16_t = cannery::sim::Float16<cannery::sim::Bfloat16Format>;
