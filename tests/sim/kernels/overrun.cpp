#include "kernel_operator.h"

using namespace AscendC;

__aicore__ inline void Fill(int* p, int n) {
  for (int i = 0; i < n; ++i) p[i] = i;
}
extern "C" __global__ __aicore__ void overrun(GM_ADDR x) {
  int dims[8];
  int n = *(__gm__ int*)x + N;
  Fill(dims, n);
  *(__gm__ int*)x = dims[n % 8];
}
