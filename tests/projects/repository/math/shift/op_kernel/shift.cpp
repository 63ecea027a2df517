#include "../inc/store.h"
#include "shift_key.h"

template <typename T, int kStep, bool kDropsZeros>
__global__ __aicore__ void shift(GM_ADDR x, GM_ADDR step, GM_ADDR y, GM_ADDR shape, GM_ADDR workspace,
                                 GM_ADDR tiling) {
  GET_TILING_DATA(plan, tiling);
  uint32_t kept = 0;
  for (uint32_t index = 0; index < plan.count; ++index) {
    const T value = ((__gm__ T*)x)[index];
    if (!kDropsZeros || value != 0) Store<T>(y, kept++, value + kStep);
  }
  Store<uint64_t>(shape, 0, 0x80000001);
  Store<uint64_t>(shape, 1, kept);
  // Tiling asks for exactly this much.
  Store<uint64_t>(AscendC::GetUserWorkspace(workspace), 7, 0);
}
