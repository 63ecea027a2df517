#include "../op_kernel/locate_points/scratch.h"
#include "../op_kernel/locate_points_tiling.h"
#include "boxes/counted_boxes.h"
#include "locate_points_call.h"
#include "points/points_plan.h"

namespace cannery {
namespace locate_points {
namespace {

bool PaysToSortBoxes(const BlockCuts& cuts) {
  constexpr uint64_t kCyclesPerSort = 4000, kCyclesPerSortedBox = 220, kCyclesPerCellSearch = 12;
  const uint64_t boxes = Min<uint64_t>(cuts.rows.block, cuts.rows.length), points = cuts.columns.region;
  return kCyclesPerSort + boxes * kCyclesPerSortedBox + points * kCyclesPerCellSearch <
         points * CeilDiv(boxes, kRepeatLanes) * kCyclesPerGridRow;
}

void LayOut(Arena& arena, const LocatePointsTiling& tiling) {
  const PointsTiling& pairs = tiling.pairs;
  PointPairsScratch(arena, pairs);
  TakeLowest(arena);
  Arena beside_boxes = arena;
  LoadScratch(beside_boxes, pairs.box, pairs.table_lanes);
  CellLists(arena, tiling.sorts_boxes);
  TakeRawPoints(arena, pairs);
  GridSearchScratch(arena, pairs);
  LocatedScratch{arena};
  if (!tiling.sorts_boxes) return;
  CellSortScratch(arena, pairs.table_lanes);
  CellWalkScratch(arena, pairs);
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, LocatePointsTiling& tiling) {
  if (ShapesPerBatch(call.boxes) > MaxCountedBoxes(chip)) {
    return Status::Refuse("boxes may have at most " + Show(MaxCountedBoxes(chip)) +
                          " rows on this chip, got shape " + Show(call.boxes.shape));
  }
  PointsTiling& pairs = tiling.pairs;
  const auto fits = [&] {
    pairs.arena_floats = ScratchFloats([&](Arena& arena) { LayOut(arena, tiling); });
    return FitsUb(pairs.arena_floats, chip);
  };
  // Formats with many fields leave room for fewer boxes.
  for (uint32_t block_boxes = kBlockShapes; block_boxes > 0; block_boxes -= kBankLanes) {
    pairs = CutPointCall(call, block_boxes, false, chip, plan);
    pairs.grid_rows = kBlockLanes;
    tiling.sorts_boxes = PaysToSortBoxes(pairs.cuts);
    if (fits()) break;
  }
  ChooseGridRows(pairs, fits);
  if (chip.soc == Soc::kAscend310p) AvoidShortStores(pairs, kBlockLanes, sizeof(int64_t), plan);
  if (pairs.cuts.rows.length > pairs.cuts.rows.block) {
    plan.workspace_bytes = pairs.cuts.batches * tiling.partial_pitch() * sizeof(float);
  }
  return Status::Ok();
}

}  // namespace locate_points
}  // namespace cannery
