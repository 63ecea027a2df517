#include "../op_kernel/roi_align_rotated_tiling.h"
#include "roi_align_rotated_call.h"
#include "rois/roi_plan.h"

namespace cannery {
namespace roi_align_rotated {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, RoiAlignRotatedTiling& tiling) {
  return PlanRois(call, call.features, call.out, chip, plan, tiling.rois);
}

}  // namespace roi_align_rotated
}  // namespace cannery
