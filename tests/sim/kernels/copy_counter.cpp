#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {
  LocalTensor<int32_t> a(TPosition::VECIN, 0, 1152), b(TPosition::VECOUT, 4608, 144);
  GlobalTensor<int32_t> gx, gy;
  gx.SetGlobalBuffer((__gm__ int32_t*)x);
  gy.SetGlobalBuffer((__gm__ int32_t*)y);
  DataCopy(a, gx, 1152);
  PipeBarrier<PIPE_ALL>();
  SetMaskCount();
  SetVectorMask<int32_t, MaskMode::COUNTER>(144);
  Copy<int32_t, false>(b, a, MASK_PLACEHOLDER, 1, {1, 8, 8, 8});
  SetMaskNorm();
  ResetMask();
  PipeBarrier<PIPE_ALL>();
  DataCopy(gy, b, 144);
}