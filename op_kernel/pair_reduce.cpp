#include "common/elementwise.h"
#include "kernel_operator.h"
#include "pair/merge.h"
#include "pair/ragged.h"
#include "pair_reduce_tiling.h"

namespace cannery {

template <typename T>
__aicore__ inline void Merge(const TileLanes& v, PairMerge merge, const RaggedPair<T>& pair) {
  if (merge == PairMerge::kSum) return PairSum(v, pair.out(), pair.a(), pair.b());
  if (merge == PairMerge::kProd) return PairProd(v, pair.out(), pair.a(), pair.b());
  PairExtreme(v, merge == PairMerge::kMax ? Extreme::kMax : Extreme::kMin, pair.out(), pair.a(), pair.b());
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_pair_reduce(GM_ADDR a, GM_ADDR b, GM_ADDR out,
                                                          GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::PairReduceTiling);
  GET_TILING_DATA(plan, tiling);
  cannery::Elementwise loop(plan.loop, {a, b}, {out});
  const cannery::RaggedPair<DTYPE_A> pair(loop, 0, 1, 0);
  while (loop.Next()) {
    pair.Align();
    cannery::Merge(loop.lanes(), plan.merge, pair);
    pair.CopyUnpaired();
  }
}
