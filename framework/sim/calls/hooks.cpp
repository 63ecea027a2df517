// What a kernel's plain C++ reports through the hooks that g++ compiles into it.
#include <cstring>

#include "calls/scalar.h"

namespace cannery::sim {
namespace {

constexpr Printable kNoValue;

// The kernel is about to go through a plain pointer, which nothing can stop but ending the launch.
void WatchPointer(const void* pointer, size_t bytes, bool writes) {
  const char* access = writes ? "a store through a pointer" : "a load through a pointer";
  if (bytes == 0 || Core::Current().IsOwnMemory(pointer, bytes, access)) return;
  Core& core = Core::Enter(access);
  const uintptr_t in_ub =
      reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(core.ub.At(0).data);
  if (in_ub < core.ub.size()) {
    core.ub.CheckRange("the element", {0, UINT32_MAX, UbRef::kFixedAddress}, in_ub, in_ub + bytes);
    AccessUb(core, in_ub, bytes, writes);
  } else if (!AccessGm(core, pointer, bytes, writes)) {
    core.findings.Fail(Rule::kGmBounds, "the pointer lies outside the kernel's arguments");
  }
}

}  // namespace

// Kernels are compiled with g++'s sanitizer hooks, and linked with --wrap so that the hooks lead here.
#pragma GCC visibility push(default)
extern "C" {

#define CANNERY_SIM_WATCH(bytes)                                                                   \
  void __wrap___asan_load##bytes##_noabort(void* pointer) { WatchPointer(pointer, bytes, false); } \
  void __wrap___asan_store##bytes##_noabort(void* pointer) { WatchPointer(pointer, bytes, true); }

CANNERY_SIM_WATCH(1)
CANNERY_SIM_WATCH(2)
CANNERY_SIM_WATCH(4)
CANNERY_SIM_WATCH(8)
CANNERY_SIM_WATCH(16)
void __wrap___asan_loadN_noabort(void* pointer, size_t bytes) { WatchPointer(pointer, bytes, false); }
void __wrap___asan_storeN_noabort(void* pointer, size_t bytes) { WatchPointer(pointer, bytes, true); }
void __wrap___asan_handle_no_return() {}
// cannery/sim/_assembly.py gives this hook its argument.
void __wrap___sanitizer_cov_trace_pc(uint32_t instructions) { Core::Current().CountBasicBlock(instructions); }
void __wrap___ubsan_handle_divrem_overflow(void*, uintptr_t, uintptr_t divisor) {
  // Before version 12, g++ also checks for the least integer over -1.
  Abort(divisor == 0 ? "an integer is divided by zero"
                     : "the quotient of two integers does not fit their type");
}
void __wrap___ubsan_handle_out_of_bounds() { Abort("an index lies outside its array"); }
void __wrap___ubsan_handle_missing_return() { Abort("a function ends without returning its value"); }

// What the headers of the C library put in the place of the device's own functions.
int __wrap_abs(int value) { return value < 0 ? 0u - value : value; }
long __wrap_labs(long value) { return value < 0 ? 0ul - value : value; }
long long __wrap_llabs(long long value) { return __wrap_labs(value); }
float __wrap_sqrtf(float value) { return SquareRoot(value); }
void __wrap___assert_fail(const char* condition) { FailAssertion(condition, "", &kNoValue); }
int __wrap_printf(const char* format) { return Print(format, &kNoValue); }

void* __wrap_memcpy(void* dst, const void* src, size_t bytes) {
  WatchPointer(src, bytes, false);
  WatchPointer(dst, bytes, true);
  return memcpy(dst, src, bytes);
}

void* __wrap_memset(void* dst, int value, size_t bytes) {
  WatchPointer(dst, bytes, true);
  return memset(dst, value, bytes);
}
}
#pragma GCC visibility pop

}  // namespace cannery::sim
