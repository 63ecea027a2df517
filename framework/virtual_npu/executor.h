// What all aclnn calls share on the virtual NPU.
#pragma once

#include <aclnn/acl_meta.h>

#include <string>

#include "stream.h"

// What the first phase of an aclnn call hands to the second. It serves once.
struct aclOpExecutor {
  uint64_t workspace_bytes;
  std::function<cannery::npu::Milliseconds(void* workspace)> run;
  uint32_t blocks = 0;  // Zero for work that uses no core.
};

namespace cannery::npu {

aclnnStatus SecondPhase(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                        aclrtStream stream);

// CANN reads ASCEND_CUSTOM_OPP_PATH when the process runs its first operator, built-in or not, and never
// again. Every operator calls this.
extern "C" void cannery_read_package_path();

// Whether the variable listed `folder` at that time.
bool FoundPackage(const std::string& folder);

}  // namespace cannery::npu
