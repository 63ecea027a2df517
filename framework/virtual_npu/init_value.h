// An OpDef's InitValue, with the flaw that it has in CANN 8.5 to 9.1: the executor notes an output's size at
// a kernel's first call, and fills that many bytes at every later one.
#pragma once

#include "framework/sim/api.h"
#include "tensor.h"

namespace cannery::npu {

class InitValue {
 public:
  InitValue(const CannerySimKernel* kernel, size_t output_index, const aclTensor& output, double value);

  // Throws only if the bytes leave the allocation. Inside it, they may overwrite other tensors.
  void Fill(int device) const;

 private:
  aclTensor filled_;
  double value_;
};

}  // namespace cannery::npu
