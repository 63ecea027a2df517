#include "common/elementwise.h"
#include "hypot/hypot_tile.h"
#include "hypot_grad_tiling.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void cannery_hypot_grad(GM_ADDR x, GM_ADDR y, GM_ADDR grad, GM_ADDR x_grad,
                                                         GM_ADDR y_grad, GM_ADDR /*workspace*/,
                                                         GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::HypotGradTiling);
  GET_TILING_DATA(plan, tiling);
  using T = DTYPE_X;
  // With grad between them, x and y are both even tiles, and have no bank conflict with the odd scale.
  cannery::Elementwise loop(plan.loop, {x, grad, y}, {x_grad, y_grad});
  while (loop.Next()) {
    cannery::TileHypotGrad(loop.lanes(), loop.Output<T>(0), loop.Output<T>(1), loop.Input<T>(0),
                           loop.Input<T>(2), loop.Input<T>(1));
  }
}
