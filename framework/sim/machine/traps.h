// Keeps the process alive when a kernel's own code makes the host's processor fault.
#pragma once

#include <cstdint>

namespace cannery::sim {

struct Trap {
  const char* reason;
  uintptr_t instruction;
  const void* frame;
};

// While one of these exists, a fault on any thread goes to `handler`. If that returns, the fault was no
// kernel's, and it goes on to whoever handled it before.
class TrapGuard {
 public:
  explicit TrapGuard(void (*handler)(const Trap&));
  TrapGuard(const TrapGuard&) = delete;
  ~TrapGuard();
};

}  // namespace cannery::sim
