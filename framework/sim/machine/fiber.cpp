#include "machine/fiber.h"

#include <sys/mman.h>

#include <new>

#include "base/chip.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define __sanitizer_start_switch_fiber(saved, stack, bytes) static_cast<void>(saved)
#define __sanitizer_finish_switch_fiber(saved, stack, bytes) static_cast<void>(saved)
#define __asan_unpoison_memory_region(address, bytes)
#endif

namespace cannery::sim {
namespace {

thread_local Fiber* resumed = nullptr;

// Kernels keep AddressSanitizer's shadow of their stack: for each 8 bytes, 0 if all belong to a variable, or
// how many do, or a negative number. Where this library is sanitized itself, the shadow is there already.
constexpr uintptr_t kShadowScale = 8, kShadowOffset = 0x7fff8000;
#if defined(__SANITIZE_ADDRESS__) && defined(__x86_64__)
constexpr bool kHasShadow = true;
#else
constexpr bool kHasShadow = false;
#endif

int8_t* ShadowOf(const void* address) {
  return reinterpret_cast<int8_t*>(reinterpret_cast<uintptr_t>(address) / kShadowScale + kShadowOffset);
}

void* Map(void* wanted, size_t bytes) {
  void* memory =
      mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

}  // namespace

Fiber::Fiber(void (*body)(void*), void* argument) : body_(body), argument_(argument) {
  // The stack is aligned to its size, so that no two stacks share a page of shadow.
  mapping_ = Map(nullptr, 2 * kStackBytes);
  stack_ = reinterpret_cast<char*>(RoundUp(reinterpret_cast<uintptr_t>(mapping_), kStackBytes));
  if (!kHasShadow) {
    void* shadow = Map(ShadowOf(stack_), kStackBytes / kShadowScale);
    if (shadow != ShadowOf(stack_)) {
      munmap(shadow, kStackBytes / kShadowScale);
      munmap(mapping_, 2 * kStackBytes);
      throw std::bad_alloc();
    }
  }
  getcontext(&inside_);
  inside_.uc_stack = {stack_, 0, kStackBytes};
  inside_.uc_link = nullptr;
  makecontext(&inside_, Start, 0);
}

Fiber::~Fiber() {
  __asan_unpoison_memory_region(stack_, kStackBytes);
  if (!kHasShadow) munmap(ShadowOf(stack_), kStackBytes / kShadowScale);
  munmap(mapping_, 2 * kStackBytes);
}

[[gnu::no_sanitize_address]] bool Fiber::IsBetweenVariables(const void* address, size_t bytes) const {
  const auto* begin = static_cast<const char*>(address);
  if (bytes > static_cast<size_t>(stack_ + kStackBytes - begin)) return true;
  for (const char* byte = begin; byte < begin + bytes; ++byte) {
    const int8_t valid = *ShadowOf(byte);
    if (valid != 0 && static_cast<int8_t>(reinterpret_cast<uintptr_t>(byte) % kShadowScale) >= valid)
      return true;
  }
  return false;
}

void Fiber::Start() {
  Fiber& self = *resumed;
  __sanitizer_finish_switch_fiber(nullptr, &self.outer_stack_, &self.outer_stack_bytes_);
  try {
    self.body_(self.argument_);
  } catch (...) {
    self.error_ = std::current_exception();
  }
  self.finished_ = true;
  self.Yield();
}

void Fiber::Resume() {
  resumed = this;
  void* saved = nullptr;
  __sanitizer_start_switch_fiber(&saved, stack_, kStackBytes);
  swapcontext(&outside_, &inside_);
  __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
  if (error_) std::rethrow_exception(error_);
}

void Fiber::Yield() {
  void* saved = nullptr;
  __sanitizer_start_switch_fiber(finished_ ? nullptr : &saved, outer_stack_, outer_stack_bytes_);
  swapcontext(&inside_, &outside_);
  __sanitizer_finish_switch_fiber(saved, &outer_stack_, &outer_stack_bytes_);
}

}  // namespace cannery::sim
