// What an operator's tiling is told about the chip, and what it decides about the launch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cannery {

// The platform API reports ascend910_93 as ascend910b: their vector cores are the same.
enum class Soc { kAscend910b, kAscend950, kAscend310p };

struct Chip {
  Soc soc;
  uint32_t cores;
  uint32_t ub_bytes;  // What a kernel may allocate. The scratch of AscendC's own calls is left out.
};

struct Plan {
  uint32_t blocks = 0;
  uint64_t tiling_key = 0;
  size_t workspace_bytes = 0;  // The kernel finds them at AscendC::GetUserWorkspace.
  bool syncs_cores = false;    // Set it if the kernel calls SyncAll. All blocks then run at once.
};

}  // namespace cannery
