// A file as people bring it: the C++ library after AscendC, host code beside the kernel, arguments by value.
// clang-format off
#include "kernel_operator.h"
#include <cassert>
#include <cmath>
#include <cstdio>
#include <vector>
// clang-format on

using namespace AscendC;

double Golden(const std::vector<double>& values) { return std::sqrt(values.at(0)); }

template <typename T, int kFactor>
__global__ __aicore__ void scale(__gm__ T* x, T offset) {
  const T scaled = x[0] * kFactor;
  assert(offset >= 0);
  printf("plain\n");
  printf("%f\n", scaled);
  x[0] = scaled + offset;
}
