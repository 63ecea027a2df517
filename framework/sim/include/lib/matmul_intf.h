// The header of the cube's Matmul, which is not simulated. Vector kernels include it for these helpers.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

template <typename T>
T Ceil(T total, T step) {
  return (total + step - 1) / step;
}

template <typename T>
T CeilAlign(T value, T step) {
  return Ceil(value, step) * step;
}

inline uint16_t CeilDiv(uint16_t total, uint16_t step) { return Ceil(total, step); }
inline uint16_t CeilAlign(uint16_t value, uint16_t step) { return CeilAlign<uint16_t>(value, step); }

}  // namespace AscendC

namespace matmul = AscendC;
