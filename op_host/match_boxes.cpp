#include "../op_kernel/match_boxes/scratch.h"
#include "../op_kernel/match_boxes_tiling.h"
#include "boxes/block_cuts.h"
#include "boxes/box_sizes.h"
#include "match_boxes_call.h"

namespace cannery {
namespace match_boxes {
namespace {

// The steps that every call may take. The final merge and the lists of strips are sized to what then remains.
void LayOutSteps(Arena spare, const PairsTiling& tiling) {
  LabelScratch{spare};
  TakeFiniteMask(spare);
  TakeBatchLanes(spare);
  TakeNanLanes(NearList(spare).rest, tiling);
  SortedHitsScratch(NearList(spare).rest);
  ColumnTopScratch(spare, tiling);
  RowTopScratch{spare};
  StripSearchScratch(spare, tiling);
}

uint32_t StripsThatFit(const PairsTiling& pairs) {
  return LargestThatFits(kBankLanes / kRepeatLanes, Min(kMaxStrips, pairs.grid_rows), [&](uint32_t strips) {
    return FitsSpare(pairs, [&](Arena spare, const PairsTiling&) { StripScratch(spare, pairs, strips); });
  });
}

// Adds one side's partial matches to the workspace. The final merge takes as many boxes as keep all cores
// busy.
PartialMatchesLayout PlanPartials(const MatchBoxesTiling& tiling, const AxisCut& own, const AxisCut& other,
                                  Plan& plan) {
  const uint64_t boxes = tiling.cuts.batches * own.length;
  const uint32_t limit = ChunkLength(kBlockShapes, RoundUp(CeilDiv(boxes + 1, plan.blocks), kRepeatLanes));
  const uint32_t step = LargestThatFits(kRepeatLanes, limit, [&](uint32_t tried) {
    return other.regions * tried <= kMaxRepeats * kRepeatLanes &&
           FitsSpare(tiling.pairs, [&](Arena spare, const PairsTiling&) {
             RegionMergeScratch(spare, other.regions, tried);
           });
  });
  const PartialMatchesLayout layout = {plan.workspace_bytes / sizeof(float), boxes * other.regions, step};
  plan.workspace_bytes += 2 * layout.entries * sizeof(float);
  return layout;
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, MatchBoxesTiling& tiling) {
  const uint64_t batches = BatchesOf(call.a), rows = ShapesPerBatch(call.a), columns = ShapesPerBatch(call.b);
  if (Max(rows, columns) > kMaxMatchBoxes) {
    return Status::Refuse("a and b may have at most 2^30 boxes each on the NPU, got " + Show(rows) + " and " +
                          Show(columns));
  }
  tiling.layout = LayoutOf(call);
  tiling.measure = MeasureOf(call.mode);
  tiling.cuts = (rows > 0 && columns > 0 ? CutPairs : CutWithoutPairs)(batches, rows, columns, chip, plan);
  plan.tiling_key = tiling.layout.quadrilateral ? MATCH_BOXES_QUADS : MATCH_BOXES_BOXES;
  PairSizes sizes = OverlapSizes(tiling.layout);
  tiling.label_field = call.a_labels.present ? AddLabelFields(sizes.a, sizes.b) : 0;
  tiling.pairs = PlanPairs(
      sizes, TableLanesOf(tiling.cuts), chip,
      [](Arena own, const PairsTiling& pairs) { MatchScratch(own, pairs); }, LayOutSteps);
  tiling.a = PlanPartials(tiling, tiling.cuts.rows, tiling.cuts.columns, plan);
  tiling.b = PlanPartials(tiling, tiling.cuts.columns, tiling.cuts.rows, plan);
  if (tiling.a.step == 0 || tiling.b.step == 0) {
    return Status::Refuse("the matches of " + Show(plan.blocks) + " cores do not fit the chip's UB");
  }
  // Strips pay for anchors, which come in spatial order and far outnumber what they are matched with.
  tiling.list_strips = Max(rows, columns) >= 8 * Min(rows, columns) ? StripsThatFit(tiling.pairs) : 0;
  plan.syncs_cores = true;
  return Status::Ok();
}

}  // namespace match_boxes
}  // namespace cannery
