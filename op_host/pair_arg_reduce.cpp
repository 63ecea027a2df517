#include "../op_kernel/pair_arg_reduce_tiling.h"
#include "common/elementwise.h"
#include "pair_arg_reduce_call.h"

namespace cannery {
namespace pair_arg_reduce {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, PairArgReduceTiling& tiling) {
  tiling.largest = call.reduction == Reduction::kMax;
  return PlanElementwise({&call.a, &call.b, &call.a_index, &call.b_index}, {&call.out, &call.out_index},
                         kPairArgReduceScratch, chip, plan, tiling.loop);
}

}  // namespace pair_arg_reduce
}  // namespace cannery
