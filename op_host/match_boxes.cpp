#include "../op_kernel/match_boxes_tiling.h"
#include "boxes/box_call.h"
#include "boxes/box_tiling.h"
#include "match_boxes_call.h"

namespace cannery {
namespace match_boxes {
namespace {

PartialMatches PlanPartials(uint64_t first, uint64_t batches, const AxisCut& own, const AxisCut& other,
                            uint32_t cores) {
  const uint64_t most = std::min(kMergeRows / std::max(other.regions, 1u) * kRepeatLanes, kBlockBoxes);
  const uint64_t shared = RoundUp(CeilDiv(batches * own.length + 1, cores), kRepeatLanes);
  return {first, batches * other.regions * own.length, static_cast<uint32_t>(std::min(most, shared))};
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, MatchBoxesTiling& tiling) {
  const uint64_t batches = BatchesOf(call.a), rows = BoxesPerBatch(call.a), columns = BoxesPerBatch(call.b);
  if (std::max(rows, columns) > kMaxMatchBoxes) {
    return Status::Refuse("a and b may have at most 2^30 boxes each on the NPU, got " + Show(rows) + " and " +
                          Show(columns));
  }
  if (rows > 0 && columns > 0) {
    Chip usable = chip;
    usable.cores = std::min(chip.cores, kMergeRows);  // One repeat from each region must fit a merge.
    tiling.blocks = PlanBoxBlocks(batches, rows, columns, usable, plan);
  } else {
    tiling.blocks = PlanWithoutPairs(batches, rows, columns, kBlockBoxes, chip, plan);
  }
  tiling.pairs =
      PlanBoxPairs(FootprintLayout(call), MeasureOf(call.mode), chip.ub_bytes / sizeof(float) - kMatchFloats,
                   1, kOverlapTiles, TableLanesOf(tiling.blocks));
  tiling.a = PlanPartials(0, batches, tiling.blocks.rows, tiling.blocks.columns, plan.blocks);
  tiling.b =
      PlanPartials(2 * tiling.a.entries, batches, tiling.blocks.columns, tiling.blocks.rows, plan.blocks);
  // Anchors, which come in spatial order, far outnumber what they are matched with.
  tiling.tries_strips = std::max(rows, columns) >= 8 * std::min(rows, columns);
  plan.workspace_bytes = 2 * (tiling.a.entries + tiling.b.entries) * sizeof(float);
  plan.syncs_cores = true;
  return Status::Ok();
}

}  // namespace match_boxes
}  // namespace cannery
