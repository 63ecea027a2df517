// Only automatic sync orders the Adds with the next call: a scalar read for key 0, a vector call for key 1.
#include "kernel_operator.h"

using namespace AscendC;

extern "C" __global__ __aicore__ void k(GM_ADDR x, GM_ADDR y) {
  TPipe pipe;
  TBuf<> ba, bb;
  pipe.InitBuffer(ba, 1024);
  pipe.InitBuffer(bb, 1024);
  LocalTensor<float> a = ba.Get<float>(), b = bb.Get<float>();
  GlobalTensor<float> gx, gy;
  gx.SetGlobalBuffer((__gm__ float*)x);
  gy.SetGlobalBuffer((__gm__ float*)y);
  DataCopy(a, gx, 64);
  SetFlag<HardEvent::MTE2_V>(0);
  WaitFlag<HardEvent::MTE2_V>(0);
  Adds(b, a, 1.0f, 64);
  if (TILING_KEY_IS(0)) {
    const float first = b.GetValue(0);
    Muls(b, b, first, 64);
  } else if (TILING_KEY_IS(1)) {
    Mul(b, b, b, 64);
  }
  SetFlag<HardEvent::V_MTE3>(0);
  WaitFlag<HardEvent::V_MTE3>(0);
  DataCopy(gy, b, 64);
}
