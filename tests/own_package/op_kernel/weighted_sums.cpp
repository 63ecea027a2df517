#include "kernel_operator.h"

#include "weighted_sums_tiling.h"

extern "C" __global__ __aicore__ void acme_ops_weighted_sums(GM_ADDR x, GM_ADDR mask, GM_ADDR sums,
                                                             GM_ADDR positive, GM_ADDR /*workspace*/,
                                                             GM_ADDR tiling) {
  using namespace AscendC;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(acme_ops::WeightedSumsTiling);
  GET_TILING_DATA(plan, tiling);
  GlobalTensor<float> values, cells;
  GlobalTensor<uint8_t> chosen, signs;
  values.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  cells.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(sums));
  chosen.SetGlobalBuffer(mask);
  signs.SetGlobalBuffer(positive);
  for (int64_t i = 0; i < plan.count; ++i) {
    const float value = values.GetValue(i);
    signs.SetValue(i, value > 0);
    if (!chosen.GetValue(i)) continue;
    const int64_t cell = i % plan.cells;
    cells.SetValue(cell, cells.GetValue(cell) + value * plan.weights[i % plan.weight_count]);
  }
  DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(cells);
}
