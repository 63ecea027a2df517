#include "../op_kernel/overlapping_pairs/scratch.h"
#include "boxes/box_sizes.h"
#include "boxes/counted_boxes.h"
#include "overlapping_pairs_call.h"

namespace cannery {
namespace overlapping_pairs {
namespace {

// Each core gets consecutive rows, or a part of one row, so that its pairs are consecutive in the outputs.
void CutIntoRegions(OverlappingPairsTiling& tiling, const Chip& chip) {
  constexpr double kCyclesPerPair = 2, kCyclesPerShape = 8;
  const uint32_t rows = Max(tiling.rows, 1u), columns = Max(tiling.columns, 1u);
  const uint32_t cores =
      CoresThatPay(kCyclesPerPair * rows * columns + kCyclesPerShape * (rows + columns), chip);
  tiling.core_rows = CeilDiv(rows, cores);
  tiling.core_columns = RoundUp(CeilDiv(columns, Max(cores / rows, 1u)), kChunkShapes);
  tiling.cores = CeilDiv(rows, tiling.core_rows) * CeilDiv(columns, tiling.core_columns);
}

// Chooses the largest blocks that the engine can cull.
void CutIntoBlocks(OverlappingPairsTiling& tiling) {
  constexpr uint32_t kMinColumnsToSkip = 4096;
  tiling.skips_chunks = tiling.columns >= kMinColumnsToSkip;
  const uint32_t chunks = tiling.core_rows <= kBlockPairs / (3 * kChunkShapes) ? 3 : 2;
  tiling.block_columns = Min(Max(tiling.columns, 1u), chunks * kChunkShapes);
  const uint32_t lanes = RoundUp(tiling.block_columns, kRepeatLanes);
  const uint32_t max_rows = tiling.block_columns <= kBlockShortSide
                                ? Min(kBlockShapes - lanes, RoundDown(kBlockPairs / lanes, kRepeatLanes))
                                : Min(kBlockShortSide, RoundDown(kBlockPairs / lanes, kBlockLanes));
  tiling.band_rows = CeilDiv(tiling.core_rows, CeilDiv(tiling.core_rows, max_rows));
}

void LayOutSteps(Arena spare, const OverlappingPairsTiling& tiling, const PairsTiling& pairs) {
  PickScratch(SpareBesideHits(spare, pairs), pairs.list_lanes);
  PickScratch(spare, kBlockShapes);
  BandSortScratch(spare, tiling.band_capacity);
  ChunkBoundsScratch(spare, pairs);
  PageScratch{spare};
  TakeCounts(spare, tiling.cores);
  OutputScratch(spare, tiling.cores);
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, OverlappingPairsTiling& tiling) {
  const int64_t rows = ShapesPerBatch(call.a), columns = ShapesPerBatch(call.b);
  if (Max(rows, columns) > MaxCountedBoxes(chip)) {
    return Status::Refuse("a and b may have at most " + Show(MaxCountedBoxes(chip)) +
                          " boxes each on this chip, got " + Show(rows) + " and " + Show(columns));
  }
  tiling = OverlappingPairsTiling();
  tiling.layout = LayoutOf(call);
  tiling.measure = MeasureOf(call.mode);
  tiling.threshold = static_cast<float>(call.threshold);
  tiling.rows = rows;
  tiling.columns = columns;
  tiling.entries = Numel(call.values.shape);
  CutIntoRegions(tiling, chip);
  CutIntoBlocks(tiling);

  const PairSizes sizes = OverlapSizes(tiling.layout);
  // The table of a format with many fields leaves less room.
  tiling.band_capacity = (sizes.a.fields <= kFootprintFields + 2 ? 2 : 1) * kBlockShapes;
  tiling.pairs = PlanPairs(
      sizes, kBlockShapes, chip,
      [&](Arena own, const PairsTiling& pairs) { FinderScratch(own, tiling, pairs); },
      [&](Arena spare, const PairsTiling& pairs) { LayOutSteps(spare, tiling, pairs); });

  // Together the slabs have twice the room of the outputs, so they rarely need to be cut anew.
  tiling.slab = RoundUp(CeilDiv(2 * tiling.entries, tiling.cores) + 2 * kBlockLanes, kBankLanes);
  plan.workspace_bytes = tiling.first_of_list(kPairParts) * sizeof(float);
  plan.tiling_key = tiling.layout.quadrilateral ? OVERLAPPING_PAIRS_QUADS : OVERLAPPING_PAIRS_BOXES;
  plan.blocks = tiling.cores;
  plan.syncs_cores = true;
  return Status::Ok();
}

}  // namespace overlapping_pairs
}  // namespace cannery
