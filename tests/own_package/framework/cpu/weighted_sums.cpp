#include "weighted_sums_call.h"

namespace acme_ops::weighted_sums {

Status Run(const Call& call, int /*threads*/) {
  for (int64_t i = 0; i < Numel(call.x.shape); ++i) {
    const float value = call.x.As<float>()[i], weight = call.weights[i % call.weights.size()];
    call.positive.As<bool>()[i] = value > 0;
    if (call.mask.As<bool>()[i]) call.sums.As<float>()[i % Numel(call.sizes)] += value * weight;
  }
  return Status::Ok();
}

}  // namespace acme_ops::weighted_sums
