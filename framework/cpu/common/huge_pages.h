// A large output is fresh from the operating system, and faulting it in by 4 KiB costs more than filling it.
#pragma once

#include <sys/mman.h>

#include "op_host/common/call.h"

namespace cannery {

struct HugePageAdvisor : CallVisitor {
  // Smaller blocks are recycled by glibc's malloc, and so are mapped already.
  static constexpr uintptr_t kMinBytes = 32 << 20;
  static constexpr uintptr_t kHugePageBytes = 2 << 20;

  void Output(const OutputRole&, Tensor& tensor) {
    const uintptr_t bytes = Numel(tensor.shape) * SizeOf(tensor.type);
    if (bytes < kMinBytes) return;
    const uintptr_t to_boundary = -reinterpret_cast<uintptr_t>(tensor.data) % kHugePageBytes;
    // Only advice: where it is refused, the pages stay small.
    madvise(tensor.As<char>() + to_boundary, (bytes - to_boundary) & -kHugePageBytes, MADV_HUGEPAGE);
  }
};

}  // namespace cannery
