#include "../op_kernel/points_in_boxes_tiling.h"
#include "points/points_plan.h"
#include "points_in_boxes_call.h"

namespace cannery {
namespace points_in_boxes {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, PointsInBoxesTiling& tiling) {
  constexpr uint32_t kMaxBlockBoxes = 256;  // Longer rows of results would leave room only for short grids.
  PointsTiling& pairs = tiling.pairs;
  if (chip.soc == Soc::kAscend310p) {
    pairs = CutPointCall(call, kBlockShapes, false, chip, plan);  // That chip stores whole rows far faster.
    AxisCut& boxes = pairs.cuts.rows;
    // It also stores only whole blocks of UB, so the last block of boxes must give at least that many bytes.
    while (boxes.length > boxes.block && (boxes.length - 1) % boxes.block + 1 < kBlockBytes)
      boxes.block -= kBlockBytes;
    AvoidShortStores(pairs, kBlockBytes, boxes.length, plan);
  } else {
    pairs = CutPointCall(call, kMaxBlockBoxes, true, chip, plan);
  }
  ChooseGridRows(pairs, [&] {
    const uint32_t floats = ScratchFloats([&](Arena& arena) {
      PointPairsScratch(arena, pairs);
      ByteConstants{arena};
      TakeRawPoints(arena, pairs);
      Arena for_boxes = arena;
      LoadScratch(for_boxes, pairs.box, pairs.table_lanes);
      PointGridScratch(arena, pairs);
    });
    pairs.arena_floats = RoundUp(floats, kBankLanes);
    return pairs.arena_floats * sizeof(float) + kInsideTiles * tiling.result_bytes() <= chip.ub_bytes;
  });
  return Status::Ok();
}

}  // namespace points_in_boxes
}  // namespace cannery
