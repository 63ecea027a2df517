// Lists the pairs whose overlap is above a threshold. docs/pairs.md explains the steps.
#include "overlapping_pairs/output_writer.h"
#include "overlapping_pairs/pair_finder.h"

#include "formulas/box_shape.h"
#include "formulas/quad_shape.h"

namespace cannery {

template <class Formula>
__aicore__ inline void ListPairs(AscendC::TPipe& pipe, const OverlappingPairsTiling& tiling, GM_ADDR a,
                                 GM_ADDR b, GM_ADDR workspace, const PairOutputs& out) {
  PairFinder<Formula> finder(pipe, tiling, {tiling.layout, tiling.measure}, a, b, workspace);
  Slabs slabs(tiling, workspace, finder.pairs().spare());
  if (tiling.skips_chunks) finder.BuildTree();
  for (bool slabs_are_cut = false;; slabs_are_cut = true) {
    finder.Run(slabs);
    if (!slabs_are_cut) slabs.ShareCount();
    finder.barrier().Wait();  // for every core's pairs and count to reach the workspace
    slabs.ReadCounts();       // Finding pairs overwrites them in UB.
    if (slabs_are_cut || !slabs.overflowed() || slabs.total() > tiling.entries) break;
    slabs.CutToCounts();
  }
  OutputWriter(tiling, slabs, finder.pairs().ramp()).Run(out);
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_overlapping_pairs(GM_ADDR a, GM_ADDR b, GM_ADDR /*room*/,
                                                                GM_ADDR a_index, GM_ADDR b_index,
                                                                GM_ADDR values, GM_ADDR count,
                                                                GM_ADDR workspace, GM_ADDR tiling) {
  using cannery::GlobalAt;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::OverlappingPairsTiling);
  GET_TILING_DATA(plan, tiling);
  GM_ADDR own_workspace = AscendC::GetUserWorkspace(workspace);
  const cannery::PairOutputs out{{GlobalAt<int64_t>(a_index), GlobalAt<int64_t>(b_index)},
                                 GlobalAt<float>(values),
                                 GlobalAt<int64_t>(count)};
  AscendC::TPipe pipe;
  if (TILING_KEY_IS(OVERLAPPING_PAIRS_BOXES)) {
    cannery::ListPairs<cannery::OverlapFormula>(pipe, plan, a, b, own_workspace, out);
  } else if (TILING_KEY_IS(OVERLAPPING_PAIRS_QUADS)) {
    cannery::ListPairs<cannery::QuadOverlapFormula>(pipe, plan, a, b, own_workspace, out);
  }
}
