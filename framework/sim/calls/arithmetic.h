// The values of the lane-by-lane operations.
#pragma once

#include "calls/numbers.h"

namespace cannery::sim {

// Packed lanes. `previous` is what dst held, for the operations that add to it or multiply it.
struct Arguments {
  Op op;
  Type result_type, source_type;
  size_t count;
  Values a, b, previous;
};

constexpr bool ReadsDst(Op op) { return op == Op::kMulAddDst || op == Op::kFusedMulAdd || op == Op::kAxpy; }

// `result` starts out as defined and shares no memory with the arguments.
void Compute(Core& core, const Arguments& arguments, Values result);

}  // namespace cannery::sim
