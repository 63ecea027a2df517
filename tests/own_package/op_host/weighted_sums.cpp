#include "weighted_sums_call.h"

#include "../op_kernel/weighted_sums_tiling.h"

namespace acme_ops {
namespace weighted_sums {

Status MakePlan(const Call& call, const Chip&, Plan& plan, WeightedSumsTiling& tiling) {
  tiling.count = Numel(call.x.shape);
  tiling.cells = call.sizes[0] * call.sizes[1];
  tiling.weight_count = call.weights.size();
  std::copy(call.weights.begin(), call.weights.end(), tiling.weights);
  plan.blocks = 1;
  return Status::Ok();
}

}  // namespace weighted_sums
}  // namespace acme_ops
