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
  TakeWideIndices(spare);
  NanScratch{spare};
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

// ascend310p stores whole blocks of UB. So its blocks of pairs start on multiples of kBlockLanes boxes, and
// their matches go through the workspace, which has room for the rest of the last block of UB. Only batches
// that share a block store their results at once, from one core if they are too short to lie side by side.
void CutForWholeBlocks(BlockCuts& cuts, Plan& plan) {
  AxisCut& rows = cuts.rows;
  if (cuts.block_batches > 1 && Min(rows.length, cuts.columns.length) < kBlockLanes) plan.blocks = 1;
  if (rows.regions > 1) {
    rows.region = RoundUp(rows.region, kBlockLanes);
    rows.regions = CeilDiv(rows.length, rows.region);
  }
  if (rows.block < rows.length) rows.block = Max(kBlockLanes, RoundDown(rows.block, kBlockLanes));
}

// Adds one side's partial matches to the workspace. The final merge takes as many boxes as keep all cores
// busy.
PartialMatchesLayout PlanPartials(const MatchBoxesTiling& tiling, const AxisCut& own, const AxisCut& other,
                                  bool whole_blocks, Plan& plan) {
  const uint64_t boxes = tiling.cuts.batches * RoundUp(own.length, whole_blocks ? kBlockLanes : 1);
  PartialMatchesLayout layout = {plan.workspace_bytes / sizeof(float), boxes * other.regions, 0};
  plan.workspace_bytes += (2 * layout.entries + kBlockLanes) * sizeof(float);
  if (other.regions == 1 && (!whole_blocks || tiling.cuts.block_batches > 1)) return layout;

  const uint32_t limit = ChunkLength(kBlockShapes, RoundUp(CeilDiv(boxes + 1, plan.blocks), kRepeatLanes));
  layout.step = LargestThatFits(kRepeatLanes, limit, [&](uint32_t tried) {
    return other.regions * tried <= kMaxRepeats * kRepeatLanes &&
           FitsSpare(tiling.pairs, [&](Arena spare, const PairsTiling&) {
             RegionMergeScratch(spare, other.regions, tried);
           });
  });
  if (layout.step == 0) {
    throw std::invalid_argument("the matches of " + Show(plan.blocks) + " cores do not fit the chip's UB");
  }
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
  const bool whole_blocks = chip.soc == Soc::kAscend310p;
  if (whole_blocks) CutForWholeBlocks(tiling.cuts, plan);
  plan.tiling_key = tiling.layout.quadrilateral ? MATCH_BOXES_QUADS : MATCH_BOXES_BOXES;
  PairSizes sizes = OverlapSizes(tiling.layout);
  tiling.label_field = call.a_labels.present ? AddLabelFields(sizes.a, sizes.b) : 0;
  tiling.pairs = PlanPairs(
      sizes, TableLanesOf(tiling.cuts), chip,
      [&](Arena own, const PairsTiling& pairs) { MatchScratch(own, pairs, tiling.cuts); }, LayOutSteps);
  plan.workspace_bytes = kBarrierWords * sizeof(float);
  tiling.a = PlanPartials(tiling, tiling.cuts.rows, tiling.cuts.columns, whole_blocks, plan);
  tiling.b = PlanPartials(tiling, tiling.cuts.columns, tiling.cuts.rows, whole_blocks, plan);
  // Strips pay for anchors, which come in spatial order and far outnumber what they are matched with.
  tiling.list_strips = Max(rows, columns) >= 8 * Min(rows, columns) ? StripsThatFit(tiling.pairs) : 0;
  plan.syncs_cores = true;
  return Status::Ok();
}

}  // namespace match_boxes
}  // namespace cannery
