#include "match_boxes/block_matcher.h"

namespace cannery {

using AscendC::HardEvent;

// Leaves each region's best matches in the workspace.
__aicore__ inline void MatchRegions(AscendC::TPipe& pipe, BoxPairs& pairs, const MatchBoxesTiling& tiling,
                                    const AscendC::GlobalTensor<float>& a,
                                    const AscendC::GlobalTensor<float>& b, const Partials& of_a,
                                    const Partials& of_b) {
  BlockMatcher matcher(pipe, pairs, tiling.tries_strips);
  for (BlockWalk walk(tiling.blocks); walk.Next();) {
    AxisPlace rows = walk.rows(), columns = walk.columns();
    const uint32_t batches = walk.batches();
    pairs.Load(a, walk.a_first(), b, walk.b_first(),
               {batches, rows.count, columns.count, BlockMatcher::Packs(batches, rows.count, columns.count)});
    rows.count *= batches;  // Whole batches lie end to end in the results too.
    columns.count *= batches;

    WaitFor<HardEvent::MTE3_V>();     // for the last block's matches to leave UB
    WaitFor<HardEvent::MTE3_MTE2>();  // and to reach the workspace
    of_a.Resume(matcher.rows(), walk.batch(), rows, columns);
    of_b.Resume(matcher.columns(), walk.batch(), columns, rows);
    WaitFor<HardEvent::MTE2_V>();  // for the matches so far

    matcher.Run(static_cast<int32_t>(rows.first), static_cast<int32_t>(columns.first));

    WaitFor<HardEvent::V_MTE3>();  // for the matches from tiles
    WaitFor<HardEvent::S_MTE3>();  // and those from hits
    of_a.Save(matcher.rows(), matcher.spare(), walk.batch(), rows, columns);
    of_b.Save(matcher.columns(), matcher.spare(), walk.batch(), columns, rows);
  }
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_match_boxes(GM_ADDR a, GM_ADDR b, GM_ADDR a_best,
                                                          GM_ADDR a_index, GM_ADDR b_best, GM_ADDR b_index,
                                                          GM_ADDR workspace, GM_ADDR tiling) {
  using cannery::GlobalAt;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::MatchBoxesTiling);
  GET_TILING_DATA(plan, tiling);
  const cannery::BoxBlocks& sizes = plan.blocks;
  GM_ADDR partials = AscendC::GetUserWorkspace(workspace);
  const cannery::Partials of_a(a_best, a_index, partials, plan.a, sizes.batches, sizes.rows, sizes.columns);
  const cannery::Partials of_b(b_best, b_index, partials, plan.b, sizes.batches, sizes.columns, sizes.rows);

  AscendC::TPipe pipe;
  cannery::BoxPairs pairs(pipe, plan.pairs);
  cannery::MatchRegions(pipe, pairs, plan, GlobalAt<float>(a), GlobalAt<float>(b), of_a, of_b);
  if (sizes.rows.regions * sizes.columns.regions > 1) AscendC::SyncAll();  // for every region's matches
  of_b.Finish(pairs.spare(), of_a.Finish(pairs.spare(), AscendC::GetBlockIdx()));
}
