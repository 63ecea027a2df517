#include "../op_kernel/roi_align_rotated_grad_tiling.h"
#include "roi_align_rotated_grad_call.h"
#include "rois/roi_plan.h"

namespace cannery {
namespace roi_align_rotated_grad {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, RoiAlignRotatedGradTiling& tiling) {
  constexpr double kClearedFloatsPerCycle = 16;
  const Status status = PlanRois(call, call.features_grad, call.grad, chip, plan, tiling.rois);
  tiling.grad_floats = Numel(call.features_grad.shape);
  plan.blocks = Max(plan.blocks, CoresThatPay(tiling.grad_floats / kClearedFloatsPerCycle, chip));
  plan.syncs_cores = true;
  return status;
}

}  // namespace roi_align_rotated_grad
}  // namespace cannery
