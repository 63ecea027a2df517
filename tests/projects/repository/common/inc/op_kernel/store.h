#pragma once

#include "kernel_operator.h"

template <typename T>
__aicore__ inline void Store(__gm__ void* address, uint32_t index, T value) {
  AscendC::GlobalTensor<T> memory;
  memory.SetGlobalBuffer((__gm__ T*)address);
  memory.SetValue(index, value);
  AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(memory);
}
