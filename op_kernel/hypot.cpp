#include "common/elementwise.h"
#include "hypot/hypot_tile.h"
#include "hypot_tiling.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void cannery_hypot(GM_ADDR x, GM_ADDR y, GM_ADDR out, GM_ADDR /*workspace*/,
                                                    GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::HypotTiling);
  GET_TILING_DATA(plan, tiling);
  using T = DTYPE_X;
  cannery::Elementwise loop(plan.loop, {x, y}, {out});
  while (loop.Next()) cannery::TileHypot(loop.lanes(), loop.Output<T>(0), loop.Input<T>(0), loop.Input<T>(1));
}
