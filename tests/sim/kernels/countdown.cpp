#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void countdown(GM_ADDR x) {
  uint32_t n = *(__gm__ uint32_t*)x, sum = 0;
  for (uint32_t i = n; i >= 0; --i) sum += i;  // unsigned: never ends
  *(__gm__ uint32_t*)x = sum;
}
