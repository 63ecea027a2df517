// Finds each box's best partner in the other list. docs/matching.md explains the strategies.
#include "boxes/labelled.h"
#include "match_boxes/block_matcher.h"
#include "match_boxes/partial_matches.h"

#include "formulas/box_shape.h"
#include "formulas/quad_shape.h"

namespace cannery {

using AscendC::HardEvent;

struct MatchInputs {
  GM_ADDR a;
  GM_ADDR b;
  GM_ADDR a_labels;
  GM_ADDR b_labels;
  GM_ADDR workspace;
};

// Each core finds the best matches within its regions, and then the cores merge them.
template <class Overlap>
__aicore__ inline void MatchAll(AscendC::TPipe& pipe, const MatchBoxesTiling& tiling,
                                const MatchInputs& inputs, const PartialMatches& of_a,
                                const PartialMatches& of_b) {
  using Formula = Labelled<Overlap>;
  const Formula formula{{tiling.layout, tiling.measure}, tiling.label_field};
  PairsFor<Formula> pairs(pipe, tiling.pairs, formula.a_shape(), formula.b_shape());
  const MatchScratch own(Arena(pipe, tiling.pairs.own_floats), tiling.pairs, tiling.cuts);
  const CoreBarrier barrier(inputs.workspace, own.barrier_flags);
  const WideIndices wide = TakeWideIndices(pairs.spare());
  BlockMatcher<Formula> matcher(pairs, formula, tiling.list_strips);
  for (BlockWalk walk(tiling.cuts); walk.Next();) {
    AxisPlace rows = walk.rows(), columns = walk.columns();
    const uint32_t batches = walk.batches();
    WaitFor<HardEvent::MTE3_V>();  // for the previous block's matches to leave UB
    pairs.Load(GlobalAt<float>(inputs.a), walk.a_first(), GlobalAt<float>(inputs.b), walk.b_first(),
               {batches, rows.count, columns.count, MatchesPacked(batches, rows.count, columns.count)});
    if (tiling.label_field != 0) {
      const LabelLoader labels(pairs, pairs.runs().lanes);
      labels.Fetch(pairs.runs().a, inputs.a_labels, walk.a_first());
      labels.Fetch(pairs.runs().b, inputs.b_labels, walk.b_first());
      labels.Finish(tiling.label_field);
    }
    rows.count *= batches;  // Whole batches lie end to end in the results too.
    columns.count *= batches;

    WaitFor<HardEvent::MTE3_MTE2>();  // for the matches so far to reach the workspace
    of_a.Resume(own.rows, walk.batch(), rows, columns);
    of_b.Resume(own.columns, walk.batch(), columns, rows);
    WaitFor<HardEvent::MTE2_V>();  // for the matches so far to arrive

    matcher.Run({own, static_cast<int32_t>(rows.first), static_cast<int32_t>(columns.first)});

    WaitFor<HardEvent::V_MTE3>();  // for the matches that the vector unit writes
    WaitFor<HardEvent::S_MTE3>();  // for the matches that the scalar unit writes
    of_a.Save(own.rows, wide, pairs.ramp(), walk.batch(), rows, columns);
    of_b.Save(own.columns, wide, pairs.ramp(), walk.batch(), columns, rows);
  }
  if (!of_a.is_merged() && !of_b.is_merged()) return;
  barrier.Wait();  // for every region's matches to reach the workspace
  of_b.Finish(pairs.spare(), pairs.ramp(), of_a.Finish(pairs.spare(), pairs.ramp(), AscendC::GetBlockIdx()));
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_match_boxes(GM_ADDR a, GM_ADDR b, GM_ADDR a_labels,
                                                          GM_ADDR b_labels, GM_ADDR a_best, GM_ADDR a_index,
                                                          GM_ADDR b_best, GM_ADDR b_index, GM_ADDR workspace,
                                                          GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::MatchBoxesTiling);
  GET_TILING_DATA(plan, tiling);
  const cannery::BlockCuts& cuts = plan.cuts;
  GM_ADDR partials = AscendC::GetUserWorkspace(workspace);
  const cannery::PartialMatches of_a(a_best, a_index, partials, plan.a, cuts.batches, cuts.rows,
                                     cuts.columns);
  const cannery::PartialMatches of_b(b_best, b_index, partials, plan.b, cuts.batches, cuts.columns,
                                     cuts.rows);
  AscendC::TPipe pipe;
  const cannery::MatchInputs inputs{a, b, a_labels, b_labels, partials};
  if (TILING_KEY_IS(MATCH_BOXES_BOXES)) {
    cannery::MatchAll<cannery::OverlapFormula>(pipe, plan, inputs, of_a, of_b);
  } else if (TILING_KEY_IS(MATCH_BOXES_QUADS)) {
    cannery::MatchAll<cannery::QuadOverlapFormula>(pipe, plan, inputs, of_a, of_b);
  }
}
