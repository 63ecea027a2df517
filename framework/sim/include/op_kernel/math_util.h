// The integer helpers that CANN's operator library gives kernels.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <typename T>
__aicore__ inline T FloorDiv(T value, T divisor) {
  return value / divisor;
}

template <typename T>
__aicore__ inline T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <typename T>
__aicore__ inline T CeilDiv(T value, T divisor) {
  return static_cast<T>(FloorDiv<uint64_t>(uint64_t(value) + uint64_t(divisor) - 1, divisor));
}

template <typename T>
__aicore__ inline T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
