// A function with a stack of its own, so that a core can stop at SyncAll while the others catch up.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <exception>

namespace cannery::sim {

class Fiber {
 public:
  Fiber(void (*body)(void*), void* argument);
  Fiber(const Fiber&) = delete;
  // A suspended fiber is dropped without unwinding, so it must hold no resources while it yields.
  ~Fiber();

  // Runs until the body yields, returns or throws; what it throws is thrown from here.
  void Resume();
  void Yield();

  bool finished() const { return finished_; }
  // Called from inside. The last quarter of the stack is kept for reporting it.
  bool IsNearlyFull() const { return __builtin_frame_address(0) < stack_ + kStackBytes / 4; }
  bool OwnsAddress(const void* address) const { return address >= stack_ && address < stack_ + kStackBytes; }
  // Whether any of these bytes of the stack lie between local variables.
  bool IsBetweenVariables(const void* address, size_t bytes) const;

 private:
  static constexpr size_t kStackBytes = 1 << 20;

  static void Start();

  void (*body_)(void*);
  void* argument_;
  void* mapping_;
  char* stack_;
  ucontext_t inside_, outside_;
  const void* outer_stack_ = nullptr;
  size_t outer_stack_bytes_ = 0;
  bool finished_ = false;
  std::exception_ptr error_;
};

}  // namespace cannery::sim
