#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void nul(GM_ADDR x) { *(__gm__ int*)0 = 1; }
