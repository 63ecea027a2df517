#include "../op_kernel/roi_align_rotated_grad_tiling.h"
#include "roi_align_rotated_grad_call.h"
#include "rois/roi_plan.h"

namespace cannery {
namespace roi_align_rotated_grad {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, RoiAlignRotatedGradTiling& tiling) {
  return PlanRois(call, call.features_grad, call.grad, chip, plan, tiling.rois);
}

}  // namespace roi_align_rotated_grad
}  // namespace cannery
