#include "../op_kernel/boxes_overlap_tiling.h"
#include "boxes/box_sizes.h"
#include "boxes/matrix_plan.h"
#include "boxes_overlap_call.h"

namespace cannery {
namespace boxes_overlap {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, BoxesOverlapTiling& tiling) {
  tiling = BoxesOverlapTiling();
  tiling.layout = LayoutOf(call);
  tiling.measure = AnyMeasureOf(call.mode);
  const PairSizes sizes = MeasureSizes(tiling.layout, tiling.measure);
  if (call.aligned) {
    plan.tiling_key = tiling.layout.quadrilateral ? BOXES_OVERLAP_QUADS_ALIGNED : BOXES_OVERLAP_ALIGNED;
    tiling.aligned = PlanStoreAligned(sizes, Numel(call.out.shape), chip, plan);
  } else {
    plan.tiling_key = tiling.layout.quadrilateral ? BOXES_OVERLAP_QUADS_PAIRWISE : BOXES_OVERLAP_PAIRWISE;
    tiling.cuts = CutPairs(BatchesOf(call.a), ShapesPerBatch(call.a), ShapesPerBatch(call.b), chip, plan);
    tiling.pairs = PlanPairMatrix(sizes, tiling.cuts, chip);
  }
  return Status::Ok();
}

}  // namespace boxes_overlap
}  // namespace cannery
