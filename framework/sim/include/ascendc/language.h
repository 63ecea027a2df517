// What the device compiler and the operator project add to C++: qualifiers, built-in types and macros.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <type_traits>

#include "float16.h"
#include "instructions.h"
#include "uncounted.h"

// cannery.sim.compile knows kernels and device functions by these attributes, which are otherwise harmless.
#define __global__ __attribute__((used, noinline, no_icf))
#define __aicore__ __attribute__((no_icf))
#define __vector__
#define __gm__
#ifndef __ubuf__  // cannery.sim.compile keeps the word, to find the casts to such pointers.
#define __ubuf__
#endif
#define GM_ADDR __gm__ uint8_t*

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASSERT(condition) ((condition) ? void() : ::cannery::sim::Abort("ASSERT(" #condition ") failed"))
#define ASCENDC_ASSERT(condition, action) ASSERT(condition)

#define KERNEL_TASK_TYPE_DEFAULT(type) ::cannery::sim::DeclareMixedLaunch((type) != KERNEL_TYPE_AIV_ONLY)

enum KernelMetaType : uint8_t { KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_AICORE };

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
using bfloat16_t = cannery::sim::Float16<cannery::sim::BrainFormat>;
