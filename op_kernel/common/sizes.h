// Arithmetic on counts, for kernels. op_host/common/rounding.h is the host's.
#pragma once

#include "kernel_operator.h"

namespace cannery {

template <class T>
__aicore__ inline T Min(T a, T b) {
  return a < b ? a : b;
}

// How many pieces of `size` cover `total`.
template <class T>
__aicore__ inline T CeilDiv(T total, uint32_t size) {
  return (total + size - 1) / size;
}

__aicore__ inline uint32_t RoundUp(uint32_t count, uint32_t step) { return CeilDiv(count, step) * step; }

// The size of a piece when only `left` elements remain.
__aicore__ inline uint32_t ChunkLength(uint32_t size, uint64_t left) {
  return static_cast<uint32_t>(Min<uint64_t>(size, left));
}

// The device has no cast from an unsigned type to float.
__aicore__ inline float ToFloat(uint32_t count) { return static_cast<float>(static_cast<int32_t>(count)); }

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> GlobalAt(GM_ADDR address) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
  return tensor;
}

}  // namespace cannery
