// A large output is fresh from the operating system, and faulting it in by 4 KiB costs more than filling it.
#pragma once

#include <sys/mman.h>

#include "op_host/common/tensor.h"

namespace cannery {

inline void AdviseHugePages(const Tensor& output) {
  // Smaller blocks are recycled by glibc's malloc, and so are mapped already.
  constexpr uintptr_t kMinBytes = 32 << 20;
  constexpr uintptr_t kHugePageBytes = 2 << 20;

  const uintptr_t bytes = Numel(output.shape) * SizeOf(output.type);
  if (bytes < kMinBytes) return;
  const uintptr_t to_boundary = -reinterpret_cast<uintptr_t>(output.data) % kHugePageBytes;
  // Only advice: where it is refused, the pages stay small.
  madvise(output.As<char>() + to_boundary, (bytes - to_boundary) & -kHugePageBytes, MADV_HUGEPAGE);
}

}  // namespace cannery
