#include "../op_kernel/boxes_overlap_grad_tiling.h"
#include "boxes/box_call.h"
#include "boxes/box_tiling.h"
#include "boxes/incoming_view.h"
#include "boxes_overlap_grad_call.h"

namespace cannery {
namespace boxes_overlap_grad {
namespace {

constexpr uint32_t kMinTableLanes = 3 * kBankLanes;

void PlanAligned(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  const uint32_t columns = At(call.a.shape, -1), offsets = columns * 2 * kRepeatLanes;
  // The columns of both boxes stay in UB beside the formula's temporaries.
  const TileBudget tiles = {kRateTiles.even + 2 * columns, kRateTiles.odd};
  tiling.aligned = PlanAlignedPairs(LayoutOf(call), MeasureOf(call.mode),
                                    chip.ub_bytes / sizeof(float) - offsets, columns, tiles);
  tiling.own_floats = columns * tiling.aligned.tile_lanes + offsets;
  CutAlignedPairs(Numel(call.grad.shape), chip, plan, tiling.aligned);
  plan.tiling_key = BOXES_OVERLAP_GRAD_ALIGNED;
}

BoxBlocks PlanBlocks(const Call& call, const Chip& chip, Plan& plan) {
  const uint64_t batches = BatchesOf(call.a);
  const uint64_t rows = BoxesPerBatch(call.a), columns = BoxesPerBatch(call.b);
  if (rows == 0 || columns == 0) return PlanWithoutPairs(batches, rows, columns, kMaxMergedBoxes, chip, plan);
  BoxBlocks blocks = PlanBoxBlocks(batches, rows, columns, chip, plan);
  // Each batch's sums of b start on a block.
  const uint64_t fit = (kBlockBoxes - kBlockLanes) / (rows + RoundUp(columns, kBlockLanes));
  blocks.block_batches = std::max<uint64_t>(1, std::min<uint64_t>(blocks.block_batches, fit));
  return blocks;
}

// Adds one side's partial sums to the workspace.
PartialSumsLayout PlanPartials(uint64_t boxes, uint64_t copies, uint64_t table_lanes, Plan& plan) {
  const uint64_t fit = RoundDown(kMergeFloats / std::max<uint64_t>(copies, kVolumeRates), kBlockLanes);
  const uint64_t shared = RoundUp(CeilDiv(boxes + 1, plan.blocks), kRepeatLanes);
  const PartialSumsLayout layout = {
      plan.workspace_bytes / sizeof(float),
      static_cast<uint32_t>(std::min<uint64_t>({fit, shared, table_lanes, kMaxMergedBoxes}))};
  plan.workspace_bytes += boxes * copies * sizeof(float);
  return layout;
}

void PlanPairwise(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  const uint64_t rates = RatesOf(LayoutOf(call));
  const BoxBlocks& blocks = tiling.blocks = PlanBlocks(call, chip, plan);
  const uint64_t sums = RoundUp(blocks.block_batches * blocks.rows.block, kBlockLanes) +
                        blocks.block_batches * RoundUp(blocks.columns.block, kBlockLanes);
  tiling.sum_pitch =
      RoundUp(sums, kBankLanes) + kBlockLanes;  // So that a box's rates lie in different banks.
  tiling.own_floats = RoundUp(rates * tiling.sum_pitch, kBankLanes);
  // The last step also takes boxes apart in the table's tiles.
  const uint32_t table_lanes = std::max(TableLanesOf(blocks), kMinTableLanes);
  tiling.pairs = PlanBoxPairs(LayoutOf(call), MeasureOf(call.mode),
                              chip.ub_bytes / sizeof(float) - tiling.own_floats, 0, kRateTiles, table_lanes);
  tiling.a =
      PlanPartials(blocks.batches * blocks.rows.length, rates * blocks.columns.regions, table_lanes, plan);
  tiling.b =
      PlanPartials(blocks.batches * blocks.columns.length, rates * blocks.rows.regions, table_lanes, plan);
  plan.tiling_key = BOXES_OVERLAP_GRAD_PAIRWISE;
  plan.syncs_cores = true;
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapGradTiling& tiling) {
  tiling = BoxesOverlapGradTiling();
  tiling.incoming = ViewOfIncoming(call.grad, call.aligned);
  (call.aligned ? PlanAligned : PlanPairwise)(call, chip, plan, tiling);
  return Status::Ok();
}

}  // namespace boxes_overlap_grad
}  // namespace cannery
