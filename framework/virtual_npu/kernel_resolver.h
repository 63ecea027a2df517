// Asks Python (cannery/_npu/virtual_package.py) for what CANN would find in an installed operator package.
#pragma once

#include <cstdint>
#include <vector>

#include "framework/sim/api.h"

namespace cannery::npu {

struct ResolvedKernel {
  const CannerySimKernel* kernel;
  uint64_t zeroed_outputs;  // A bit for each output that the caller clears.
  bool manual_sync;         // Whether the kernel is compiled without automatic sync.
  bool passes_strides;      // Whether this version of CANN shows a view's strides to tiling.
  bool stops_on_interrupt;
  bool was_interrupted;  // Ctrl-C came while the kernel was being compiled.
  char vendor_folder[4096];
  char op_host_library[4096];
  char failure[8192];  // Why there is no kernel.
};

// `types` has an aclDataType for each input; ACL_DT_UNDEFINED for an absent one. Throws if there is no
// kernel.
ResolvedKernel ResolveKernel(const char* op_type, const std::vector<int32_t>& types);

}  // namespace cannery::npu
