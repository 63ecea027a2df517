// How many cores a launch should start, and how they share its work.
#pragma once

#include <algorithm>
#include <cmath>

#include "../../op_kernel/common/sizes.h"
#include "plan.h"

namespace cannery {

// `cycles` is about what a single core would take. Each core started delays the launch by a fixed time, so
// the best number grows with the square root of the work. It never exceeds the chip's cores.
inline uint32_t CoresThatPay(double cycles, const Chip& chip) {
  constexpr double kStartCycles = 210;
  return std::max(1.0, std::min<double>(chip.cores, std::round(std::sqrt(cycles / kStartCycles))));
}

// The length of tiles, at most `longest`, that cuts `count` elements into equally many tiles for every core.
inline uint64_t BalancedTileLength(uint64_t count, uint64_t longest, uint64_t cores) {
  return CeilDiv(count, RoundUp(CeilDiv(count, longest), cores));
}

}  // namespace cannery
