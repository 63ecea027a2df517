// UB's bank conflicts.
#pragma once

#include "base/lanes.h"
#include "model/costs.h"

namespace cannery::sim {

// How many times longer than its peak rate the average repeat takes. `dst` may be null.
double BankFactor(const Costs& costs, const Stream* dst, const Stream* const* sources, int source_count);

}  // namespace cannery::sim
