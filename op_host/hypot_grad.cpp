#include "../op_kernel/hypot_grad_tiling.h"
#include "common/elementwise.h"
#include "hypot_grad_call.h"

namespace cannery {
namespace hypot_grad {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, HypotGradTiling& tiling) {
  const TileBudget scratch = call.x.type == DType::kFloat32 ? kHypotGradScratch : kHypotGradScratchOfHalves;
  return PlanElementwise({&call.x, &call.grad, &call.y}, {&call.x_grad, &call.y_grad}, scratch, chip, plan,
                         tiling.loop);
}

}  // namespace hypot_grad
}  // namespace cannery
