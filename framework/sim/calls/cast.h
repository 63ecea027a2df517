#pragma once

#include "calls/numbers.h"

namespace cannery::sim {

// Converts packed lanes. `result` starts out as defined.
void ConvertLanes(Core& core, Type to, Values result, Type from, Values source, size_t count,
                  Rounding rounding);

}  // namespace cannery::sim
