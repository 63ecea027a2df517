// CANN's executor runs tiling once for each key, and reuses the result. So does the virtual NPU.
#pragma once

#include "framework/cann_host/planner.h"

namespace cannery::npu {

// The key holds the tensors' types, shapes and strides, the number of cores, and the attributes' bytes. As in
// CANN 8.5 to 9.1 it lacks the lengths of lists, so [1, 2], [3] gets the plan of an earlier [1], [2, 3].
host::LaunchPlan CachedPlan(const host::OpLibrary& library, const host::Request& request);

}  // namespace cannery::npu
