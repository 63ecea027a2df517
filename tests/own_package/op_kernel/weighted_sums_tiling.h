#pragma once

#include <cstdint>

namespace acme_ops {

struct WeightedSumsTiling {
  int64_t count, cells, weight_count;
  float weights[4];
};

}  // namespace acme_ops
