// Reading and writing one element of any type.
#pragma once

#include <acl/acl.h>

#include <complex>

namespace cannery::npu {

// Holds every value of every type exactly, int64 included.
using Number = std::complex<long double>;

struct Element {
  size_t bytes;
  Number (*load)(const void* from);
  void (*store)(void* to, Number value);
};

// Throws for a type that the virtual NPU lacks.
Element ElementOf(aclDataType type);

}  // namespace cannery::npu
