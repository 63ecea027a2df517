#pragma once

#include "calls/expansion.h"

namespace cannery::sim {

// One instruction that reduces all its repeats to one value, and leaves it in a register. With a dst, it also
// writes the value there, and its index if asked.
Element ReduceAllRepeats(Core& core, const VectorCall& call, Op combine, bool with_index);

}  // namespace cannery::sim
