// The gradients of boxes_overlap. Each core sums its regions' derivatives, and then the cores add those up.
#include "boxes/aligned_pairs.h"
#include "boxes_overlap_grad/hit_summer.h"
#include "boxes_overlap_grad/nan_summer.h"
#include "boxes_overlap_grad/tile_summer.h"

namespace cannery {

using AscendC::HardEvent;

__aicore__ inline void SumBlock(ShapePairs<BoxShape>& pairs, const GradientBlock& block) {
  if (block.formula.IsZeroApart() && pairs.CullFinite()) {
    if (pairs.hides_shapes()) SumNanPairs(pairs, block);
    PairGrads grads;
    const HitSummer summer(block, grads, pairs.ramp());
    for (PairHits hits; pairs.NextHits(hits, summer);) summer.Add(hits);
  } else {
    for (PairTile tile; pairs.NextTile(tile, kRepeatLanes);)
      pairs.Evaluate({}, tile, TileSummer(block, tile));
  }
}

// No two cores add to the same sum, so the order of additions is fixed.
__aicore__ inline void PairwiseGradient(AscendC::TPipe& pipe, const BoxesOverlapGradTiling& tiling,
                                        const GradientSide& a, const GradientSide& b, const GradOut& grad_out,
                                        GM_ADDR workspace) {
  const BlockCuts& cuts = tiling.cuts;
  const MeasureFormula formula{{tiling.layout, tiling.measure}};
  const PartialSums of_a(workspace, tiling.a, tiling.grads, cuts.batches, cuts.rows, cuts.columns);
  const PartialSums of_b(workspace, tiling.b, tiling.grads, cuts.batches, cuts.columns, cuts.rows);
  Arena own_arena(pipe, tiling.pairs.own_floats);
  const Tile<float> sums = TakeBlockSums(own_arena, tiling.grads, tiling.sum_pitch);
  ShapePairs<BoxShape> pairs(pipe, tiling.pairs, formula.a_shape(), formula.b_shape());

  for (BlockWalk walk(cuts); walk.Next();) {
    const AxisPlace &rows = walk.rows(), &columns = walk.columns();
    const BlockSums a_sums{sums, tiling.sum_pitch, rows.count};
    const BlockSums b_sums{sums[RoundUp(walk.batches() * rows.count, kBlockLanes)], tiling.sum_pitch,
                           RoundUp(columns.count, kBlockLanes)};
    pairs.Load(a.boxes, walk.a_first(), b.boxes, walk.b_first(),
               PairBlock{walk.batches(), rows.count, columns.count, false});

    WaitFor<HardEvent::MTE3_V>();  // for the previous block's sums to reach the workspace
    ordered::Duplicate(sums, 0.0f, static_cast<int32_t>(sums.GetSize()));
    WaitFor<HardEvent::V_MTE2>();  // for the zeros, which the sums so far overwrite
    of_a.Resume(a_sums, walk.batch(), rows, columns);
    of_b.Resume(b_sums, walk.batch(), columns, rows);
    WaitFor<HardEvent::MTE2_V>();  // for the sums so far to arrive

    SumBlock(pairs, {formula, tiling.grads, grad_out, walk, a_sums, b_sums});

    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to finish the sums
    of_a.Save(a_sums, walk.batch(), walk.batches(), rows, columns);
    of_b.Save(b_sums, walk.batch(), walk.batches(), columns, rows);
  }
  AscendC::SyncAll();  // for every region's sums to reach the workspace
  of_b.Finish(pairs, b, of_a.Finish(pairs, a, AscendC::GetBlockIdx()));
}

__aicore__ inline void AlignedGradient(AscendC::TPipe& pipe, const BoxesOverlapGradTiling& tiling,
                                       const GradientSide& a, const GradientSide& b,
                                       const GradOut& grad_out) {
  const MeasureFormula formula{{tiling.layout, tiling.measure}};
  Arena own_arena(pipe, tiling.aligned.own_floats);
  const WriterScratch writer_scratch(own_arena, tiling.aligned.shape.columns, tiling.aligned.tile_lanes);
  AlignedPairs<BoxShape> pairs(pipe, tiling.aligned, formula.a_shape(), a.boxes, b.boxes);
  const GradientWriter writer(writer_scratch, pairs.columns(), pairs.ramp(), tiling.layout);
  while (pairs.Next()) {
    TileLanes v = pairs.Lanes();
    const Tile<float> grad_out_tile = v.Even();
    WaitFor<HardEvent::V_MTE2>();  // for the preparation to leave the temporaries
    grad_out.FetchAligned(grad_out_tile, pairs.first(), pairs.count());
    PairGrads grads;
    grads.Compute(v, pairs.a(), pairs.b(), grad_out_tile, formula);
    writer.Write(v, a, pairs.first(), pairs.count(), 0, grads.of_a);
    writer.Write(v, b, pairs.first(), pairs.count(), pairs.b_first(), grads.of_b);
  }
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_boxes_overlap_grad(GM_ADDR a, GM_ADDR b, GM_ADDR grad,
                                                                 GM_ADDR a_grad, GM_ADDR b_grad,
                                                                 GM_ADDR workspace, GM_ADDR tiling) {
  using cannery::GlobalAt;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::BoxesOverlapGradTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::GradientSide a_side{GlobalAt<float>(a), GlobalAt<float>(a_grad), true};
  const cannery::GradientSide b_side{GlobalAt<float>(b), GlobalAt<float>(b_grad), false};
  const cannery::GradOut grad_out(grad, plan.grad_out);
  if (TILING_KEY_IS(BOXES_OVERLAP_GRAD_PAIRWISE)) {
    cannery::PairwiseGradient(pipe, plan, a_side, b_side, grad_out, AscendC::GetUserWorkspace(workspace));
  } else if (TILING_KEY_IS(BOXES_OVERLAP_GRAD_ALIGNED)) {
    cannery::AlignedGradient(pipe, plan, a_side, b_side, grad_out);
  }
}
