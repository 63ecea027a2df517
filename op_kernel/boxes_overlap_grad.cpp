#include "boxes/aligned_pairs.h"
#include "boxes_overlap_grad/hit_summer.h"

namespace cannery {

using AscendC::HardEvent;

__aicore__ inline void SumBlock(BoxPairs& pairs, const GradientBlock& block) {
  if (pairs.Cull()) {
    RateTiles rates;
    const HitSummer summer(block, rates, pairs.ramp());
    for (PairHits hits; pairs.NextHits(hits, summer);) summer.Add(hits);
  } else {
    for (PairTile tile; pairs.NextTile(tile, kRepeatLanes);)
      pairs.Evaluate({}, tile, TileSummer(block, tile));
  }
}

// No two cores add to the same sum, so the order of additions is fixed.
__aicore__ inline void PairwiseGradient(AscendC::TPipe& pipe, const BoxesOverlapGradTiling& tiling,
                                        const GradientSide& a, const GradientSide& b,
                                        const Incoming& incoming, GM_ADDR workspace) {
  const BoxBlocks& sizes = tiling.blocks;
  const uint32_t rates = RateCount(tiling.pairs.layout);
  const PartialSums of_a(workspace, tiling.a, rates, sizes.batches, sizes.rows, sizes.columns);
  const PartialSums of_b(workspace, tiling.b, rates, sizes.batches, sizes.columns, sizes.rows);
  const Tile<float> sums = Arena(pipe, tiling.own_floats).Take(tiling.own_floats);
  BoxPairs pairs(pipe, tiling.pairs);

  for (BlockWalk walk(sizes); walk.Next();) {
    const AxisPlace &rows = walk.rows(), &columns = walk.columns();
    const BlockSums a_sums{sums, tiling.sum_pitch, rows.count};
    const BlockSums b_sums{sums[RoundUp(walk.batches() * rows.count, kBlockLanes)], tiling.sum_pitch,
                           RoundUp(columns.count, kBlockLanes)};
    pairs.Load(a.boxes, walk.a_first(), b.boxes, walk.b_first(),
               PairBlock{walk.batches(), rows.count, columns.count, false});

    WaitFor<HardEvent::MTE3_V>();  // for the last block's sums to reach the workspace
    AscendC::Duplicate(sums, 0.0f, static_cast<int32_t>(tiling.own_floats));
    WaitFor<HardEvent::V_MTE2>();  // for the zeros
    of_a.Resume(a_sums, walk.batch(), rows, columns);
    of_b.Resume(b_sums, walk.batch(), columns, rows);
    WaitFor<HardEvent::MTE2_V>();  // for the sums so far

    SumBlock(pairs, {tiling.pairs, incoming, walk, a_sums, b_sums});

    WaitFor<HardEvent::V_MTE3>();  // for the sums
    of_a.Save(a_sums, walk.batch(), walk.batches(), rows, columns);
    of_b.Save(b_sums, walk.batch(), walk.batches(), columns, rows);
  }
  AscendC::SyncAll();  // for every region's sums
  const uint64_t piece = of_a.Finish(pairs.spare(), pairs.table(), a, AscendC::GetBlockIdx());
  of_b.Finish(pairs.spare(), pairs.table(), b, piece);
}

__aicore__ inline void AlignedGradient(AscendC::TPipe& pipe, const AlignedPairsTiling& tiling,
                                       uint32_t writer_floats, const GradientSide& a, const GradientSide& b,
                                       const Incoming& incoming) {
  Arena writer_arena(pipe, writer_floats);
  AlignedPairs pairs(pipe, tiling, a.boxes, b.boxes);
  const GradientWriter writer(writer_arena, pairs.table(), tiling.tile_lanes);
  while (pairs.Next()) {
    Tile<float> a_columns[kMaxBoxColumns], b_columns[kMaxBoxColumns];
    TileLanes v = pairs.LanesBesideColumns(kRateTiles, a_columns, b_columns);
    const Tile<float> weights = v.Even();
    WaitFor<HardEvent::V_MTE2>();  // for the preparation to leave the temporaries
    incoming.FetchAligned(weights, pairs.first(), pairs.count());
    RateTiles rates;
    rates.Compute(v, pairs.a(), pairs.b(), weights, tiling.layout, tiling.measure);
    writer.Write(v, a.gradients, pairs.first(), pairs.count(), a_columns, rates.of_a, a.is_a);
    writer.Write(v, b.gradients, pairs.first(), pairs.count(), b_columns, rates.of_b, b.is_a);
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
  const cannery::Incoming incoming(grad, plan.incoming);
  if (TILING_KEY_IS(BOXES_OVERLAP_GRAD_PAIRWISE)) {
    cannery::PairwiseGradient(pipe, plan, a_side, b_side, incoming, AscendC::GetUserWorkspace(workspace));
  } else if (TILING_KEY_IS(BOXES_OVERLAP_GRAD_ALIGNED)) {
    cannery::AlignedGradient(pipe, plan.aligned, plan.own_floats, a_side, b_side, incoming);
  }
}
