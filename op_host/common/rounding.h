// Arithmetic on counts, for tiling and the CPU backend. op_kernel/common/sizes.h is the kernels'.
#pragma once

#include <cstdint>

namespace cannery {

// How many pieces of `size` cover `total`.
inline uint64_t CeilDiv(uint64_t total, uint64_t size) { return (total + size - 1) / size; }
inline uint64_t RoundUp(uint64_t value, uint64_t step) { return CeilDiv(value, step) * step; }
inline uint64_t RoundDown(uint64_t value, uint64_t step) { return value / step * step; }

}  // namespace cannery
