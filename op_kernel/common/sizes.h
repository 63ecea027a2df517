// Arithmetic on counts, which are never negative. Kernels, tiling and the CPU backend share it.
#pragma once

#include <cstdint>

#include "host_device.h"

namespace cannery {

template <class T>
CANNERY_HOST_DEVICE T Min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
CANNERY_HOST_DEVICE T Max(T a, T b) {
  return a > b ? a : b;
}

template <class A, class B>
CANNERY_HOST_DEVICE auto CeilDiv(A value, B divisor) -> decltype(value / divisor) {
  return (value + divisor - 1) / divisor;
}

template <class A, class B>
CANNERY_HOST_DEVICE auto RoundUp(A value, B step) -> decltype(value / step) {
  return CeilDiv(value, step) * step;
}

template <class A, class B>
CANNERY_HOST_DEVICE auto RoundDown(A value, B step) -> decltype(value / step) {
  return value / step * step;
}

// The length of the next chunk: `size`, unless fewer elements are left.
CANNERY_HOST_DEVICE uint32_t ChunkLength(uint32_t size, uint64_t left) {
  return static_cast<uint32_t>(Min<uint64_t>(size, left));
}

// Moves a cut between two chunks of `length` elements back by `shortest`, where it would leave fewer than
// that for the last chunk. A chunk has at least twice `shortest`. A cut past the end gives the end.
template <class T>
CANNERY_HOST_DEVICE T PlaceCut(T cut, T length, uint32_t shortest) {
  return cut >= length ? length : cut > 0 && length - cut < shortest ? cut - shortest : cut;
}

// The device has no cast from an unsigned type to float.
CANNERY_HOST_DEVICE float ToFloat(uint32_t count) { return static_cast<float>(static_cast<int32_t>(count)); }

}  // namespace cannery
