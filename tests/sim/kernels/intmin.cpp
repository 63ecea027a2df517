#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void intmin(GM_ADDR x) {
  int a = *(__gm__ int*)x + (-2147483647 - 1), b = ((__gm__ int*)x)[1] - 1;
  *(__gm__ int*)x = a / b;
}
