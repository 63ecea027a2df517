#include "common/elementwise.h"
#include "kernel_operator.h"
#include "pair/merge.h"
#include "pair/ragged.h"
#include "pair_arg_reduce_tiling.h"

extern "C" __global__ __aicore__ void cannery_pair_arg_reduce(GM_ADDR a, GM_ADDR a_index, GM_ADDR b,
                                                              GM_ADDR b_index, GM_ADDR out, GM_ADDR out_index,
                                                              GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::PairArgReduceTiling);
  GET_TILING_DATA(plan, tiling);
  const cannery::Extreme extreme = plan.largest ? cannery::Extreme::kMax : cannery::Extreme::kMin;
  cannery::Elementwise loop(plan.loop, {a, b, a_index, b_index}, {out, out_index});
  const cannery::RaggedPair<DTYPE_A> values(loop, 0, 1, 0);
  const cannery::RaggedPair<DTYPE_A_INDEX> indices(loop, 2, 3, 1);
  while (loop.Next()) {
    values.Align();
    indices.Align();
    cannery::PairArgExtreme<DTYPE_A, DTYPE_A_INDEX>(loop.lanes(), extreme, {values.out(), indices.out()},
                                                    {values.a(), indices.a()}, {values.b(), indices.b()});
    values.CopyUnpaired();
    indices.CopyUnpaired();
  }
}
