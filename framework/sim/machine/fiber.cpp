#include "machine/fiber.h"

#include <sys/mman.h>

#include <new>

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

}  // namespace

Fiber::Fiber(void (*body)(void*), void* argument) : body_(body), argument_(argument) {
  void* stack =
      mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  stack_ = static_cast<char*>(stack);
  getcontext(&inside_);
  inside_.uc_stack = {stack_, 0, kStackBytes};
  inside_.uc_link = nullptr;
  makecontext(&inside_, Start, 0);
}

Fiber::~Fiber() {
  __asan_unpoison_memory_region(stack_, kStackBytes);
  munmap(stack_, kStackBytes);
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
