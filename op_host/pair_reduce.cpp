#include "../op_kernel/pair_reduce_tiling.h"
#include "common/elementwise.h"
#include "pair_reduce_call.h"

namespace cannery {
namespace pair_reduce {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, PairReduceTiling& tiling) {
  tiling.merge = static_cast<PairMerge>(call.reduction);  // Both enums have the spec's order.
  return PlanElementwise({&call.a, &call.b}, {&call.out}, kPairReduceScratch, chip, plan, tiling.loop);
}

}  // namespace pair_reduce
}  // namespace cannery
