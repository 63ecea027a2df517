// The values of the lane-by-lane instructions.
#pragma once

#include "calls/instruction_traits.h"
#include "calls/numbers.h"

namespace cannery::sim {

// Packed lanes. `previous` is what dst held, for the instructions that read it.
struct Arguments {
  Op op;
  Type result_type, source_type;
  size_t count;
  Values a, b, previous;
};

// `result` starts out as defined and shares no memory with the arguments.
void Compute(Core& core, const Arguments& arguments, Values result);

}  // namespace cannery::sim
