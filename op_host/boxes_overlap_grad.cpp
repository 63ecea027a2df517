#include "../op_kernel/boxes_overlap_grad/scratch.h"
#include "../op_kernel/boxes_overlap_grad_tiling.h"
#include "boxes/block_cuts.h"
#include "boxes/box_sizes.h"
#include "boxes/grad_out_view.h"
#include "boxes_overlap_grad_call.h"

namespace cannery {
namespace boxes_overlap_grad {
namespace {

PairSizes GradientSizes(const BoxesOverlapGradTiling& tiling) {
  constexpr TileBudget kGiouGradTiles = {18, 32}, kDiouGradTiles = {15, 29};
  const TileBudget tiles = tiling.measure == Measure::kGiou   ? kGiouGradTiles
                           : tiling.measure == Measure::kDiou ? kDiouGradTiles
                                                              : kPairGradTiles;
  return {BoxSizes(tiling.layout), BoxSizes(tiling.layout), tiles};
}

void PlanAlignedGradient(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  tiling.aligned = PlanAligned(GradientSizes(tiling), Numel(call.grad.shape), chip, plan,
                               [](Arena own, const AlignedTiling& aligned) {
                                 WriterScratch(own, aligned.shape.columns, aligned.tile_lanes);
                               });
  plan.tiling_key = BOXES_OVERLAP_GRAD_ALIGNED;
}

BlockCuts CutGradient(const Call& call, const Chip& chip, Plan& plan) {
  const uint64_t batches = BatchesOf(call.a);
  const uint64_t rows = ShapesPerBatch(call.a), columns = ShapesPerBatch(call.b);
  if (rows == 0 || columns == 0) return CutWithoutPairs(batches, rows, columns, chip, plan);
  BlockCuts cuts = CutPairs(batches, rows, columns, chip, plan);
  // Each batch's sums of b start on a block of UB, so fewer batches may fit.
  const uint64_t fit = (kBlockShapes - kBlockLanes) / (rows + RoundUp(columns, kBlockLanes));
  cuts.block_batches = Max<uint64_t>(1, Min<uint64_t>(cuts.block_batches, fit));
  return cuts;
}

// Adds one side's partial sums to the workspace. The final merge takes as many boxes as keep all cores busy.
PartialSumsLayout PlanPartials(const BoxesOverlapGradTiling& tiling, const AxisCut& own, const AxisCut& other,
                               Plan& plan) {
  const uint64_t boxes = tiling.cuts.batches * own.length;
  const uint32_t limit = ChunkLength(kBlockShapes, RoundUp(CeilDiv(boxes + 1, plan.blocks), kRepeatLanes));
  const uint32_t step = LargestThatFits(kBlockLanes, limit, [&](uint32_t tried) {
    return FitsSpare(tiling.pairs, [&](Arena spare, const PairsTiling& pairs) {
      MergeScratch(spare, pairs.a.columns, tiling.grads, other.regions, tried);
    });
  });
  const PartialSumsLayout layout = {plan.workspace_bytes / sizeof(float), step};
  plan.workspace_bytes += boxes * tiling.grads * other.regions * sizeof(float);
  return layout;
}

void PlanPairwiseGradient(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  const BlockCuts& cuts = tiling.cuts = CutGradient(call, chip, plan);
  const uint32_t sums = RoundUp(cuts.block_batches * cuts.rows.block, kBlockLanes) +
                        cuts.block_batches * RoundUp(cuts.columns.block, kBlockLanes);
  // The extra block puts the derivatives of one box into different banks.
  tiling.sum_pitch = RoundUp(sums, kBankLanes) + kBlockLanes;
  tiling.pairs = PlanPairs(
      GradientSizes(tiling), TableLanesOf(cuts), chip,
      [&](Arena own, const PairsTiling&) { TakeBlockSums(own, tiling.grads, tiling.sum_pitch); },
      [&](Arena spare, const PairsTiling& pairs) {
        HitSumScratch(SpareBesideHits(spare, pairs), tiling.grads);
        NanSumScratch(NearList(spare).rest);
      });
  tiling.a = PlanPartials(tiling, cuts.rows, cuts.columns, plan);
  tiling.b = PlanPartials(tiling, cuts.columns, cuts.rows, plan);
  plan.tiling_key = BOXES_OVERLAP_GRAD_PAIRWISE;
  plan.syncs_cores = true;
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  tiling = BoxesOverlapGradTiling();
  tiling.grad_out = ViewOfGradOut(call.grad, call.aligned);
  tiling.layout = LayoutOf(call);
  tiling.measure = AnyMeasureOf(call.mode);
  tiling.grads = GradsOf(tiling.layout);
  (call.aligned ? PlanAlignedGradient : PlanPairwiseGradient)(call, chip, plan, tiling);
  return Status::Ok();
}

}  // namespace boxes_overlap_grad
}  // namespace cannery
