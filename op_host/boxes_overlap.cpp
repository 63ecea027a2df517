#include "../op_kernel/boxes_overlap_tiling.h"
#include "boxes/box_call.h"
#include "boxes/box_tiling.h"
#include "boxes_overlap_call.h"

namespace cannery {
namespace boxes_overlap {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapTiling& tiling) {
  const uint32_t floats = chip.ub_bytes / sizeof(float);
  tiling = BoxesOverlapTiling();
  if (call.aligned) {
    plan.tiling_key = BOXES_OVERLAP_ALIGNED;
    tiling.aligned = PlanAlignedPairs(LayoutOf(call), MeasureOf(call.mode), floats, kResultTiles);
    CutAlignedPairs(Numel(call.out.shape), chip, plan, tiling.aligned);
  } else {
    plan.tiling_key = BOXES_OVERLAP_PAIRWISE;
    tiling.blocks =
        PlanBoxBlocks(BatchesOf(call.a), BoxesPerBatch(call.a), BoxesPerBatch(call.b), chip, plan);
    tiling.pairs = PlanBoxPairs(LayoutOf(call), MeasureOf(call.mode), floats, kResultTiles, kOverlapTiles,
                                TableLanesOf(tiling.blocks));
  }
  return Status::Ok();
}

}  // namespace boxes_overlap
}  // namespace cannery
