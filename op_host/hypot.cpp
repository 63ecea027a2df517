#include "../op_kernel/hypot_tiling.h"
#include "common/elementwise.h"
#include "hypot_call.h"

namespace cannery {
namespace hypot {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, HypotTiling& tiling) {
  const TileBudget scratch = call.x.type == DType::kFloat32 ? kHypotScratch : kHypotScratchOfHalves;
  return PlanElementwise({&call.x, &call.y}, {&call.out}, scratch, chip, plan, tiling.loop);
}

}  // namespace hypot
}  // namespace cannery
