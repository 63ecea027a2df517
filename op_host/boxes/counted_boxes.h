// The limit of the kernels that hold indices of boxes in floats.
#pragma once

#include "../common/plan.h"

namespace cannery {

// A float is exact up to 2^24, but ToInteger of op_kernel/common/integers.h reaches less on ascend310p.
inline int64_t MaxCountedBoxes(const Chip& chip) { return chip.soc == Soc::kAscend310p ? 1 << 22 : 1 << 24; }

}  // namespace cannery
