#pragma once

#include "machine/core.h"

namespace cannery::sim {

// Sets the cost of a copy whose GM side is known.
void PriceCopy(const Core& core, Instruction& copy, uint64_t bursts);

}  // namespace cannery::sim
