// Patterns whose modelled time test_model.py knows. It is built without automatic sync.
#include "kernel_operator.h"

using namespace AscendC;

// Twice the code of the level below it.
template <int kLevel>
__aicore__ inline void Fill(const LocalTensor<float>& tile) {
  if constexpr (kLevel == 0) {
    Duplicate(tile, 0.0f, 64);
    PipeBarrier<PIPE_V>();  // for this fill, before the next
  } else {
    Fill<kLevel - 1>(tile);
    Fill<kLevel - 1>(tile);
  }
}

// `memory` has 1 MiB, and starts with a count.
extern "C" __global__ __aicore__ void timed(GM_ADDR memory) {
  const uint32_t count = *reinterpret_cast<__gm__ uint32_t*>(memory);
  const LocalTensor<float> ub(TPosition::VECCALC, 0, 40960);
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(memory));
  if (TILING_KEY_IS(0)) {
    for (uint32_t i = 0; i < 10; ++i) Add(ub[20480 + 1024 * i], ub, ub[1024 + 64], 1024);
  } else if (TILING_KEY_IS(1)) {
    for (uint32_t turn = 0; turn < count; ++turn) Fill<8>(ub);
  } else if (TILING_KEY_IS(2)) {
    for (uint32_t turn = 0; turn < count; ++turn) Fill<10>(ub);
  } else if (TILING_KEY_IS(3)) {
    for (uint32_t tile = 0; tile < 8 * count; ++tile) {
      DataCopy(ub, gm[tile % 8 * 32768], 32768);
      PipeBarrier<PIPE_MTE2>();  // for this load, before the next
    }
  } else if (TILING_KEY_IS(4)) {  // With a count of 0, the repeats add up in one place.
    Add(ub, ub[4096 + 64], ub, 64, 16, BinaryRepeatParams(1, 1, 1, count, 8, count));
  }
}
