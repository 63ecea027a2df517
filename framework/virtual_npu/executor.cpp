#include "executor.h"

#include <cstdlib>
#include <memory>

#include "core_limit.h"
#include "device.h"
#include "error.h"
#include "memory.h"

namespace cannery::npu {
namespace {

// Each folder stands between two colons.
const std::string& PackagePath() {
  static const std::string& path = *[] {
    const char* variable = std::getenv("ASCEND_CUSTOM_OPP_PATH");
    return new std::string(":" + std::string(variable ? variable : "") + ":");
  }();
  return path;
}

// On hardware, a launch that ignores the limit takes cores from other streams, or hangs in SyncAll.
void RequireWithinLimit(uint32_t blocks, aclrtStream stream) {
  const uint32_t limit = CoresOfStream(stream);
  if (blocks <= limit && CoresOfThread() == limit) return;
  throw Error(ACLNN_ERR_PARAM_INVALID, "the launch ignores its stream's limit of " + std::to_string(limit) +
                                           " cores; call aclrtUseStreamResInCurrentThread before each phase");
}

}  // namespace

void cannery_read_package_path() { PackagePath(); }

bool FoundPackage(const std::string& folder) {
  return PackagePath().find(":" + folder + ":") != std::string::npos;
}

aclnnStatus SecondPhase(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor,
                        aclrtStream stream) {
  return StatusOf([&] {
    const std::shared_ptr<aclOpExecutor> owned(executor);
    if (!owned) throw Error(ACLNN_ERR_PARAM_NULLPTR, "the executor is null");
    if (workspace_bytes < owned->workspace_bytes) {
      throw Error(ACLNN_ERR_PARAM_INVALID, "the workspace is smaller than the first phase asked for");
    }
    if (owned->blocks > 0) RequireWithinLimit(owned->blocks, stream);
    Defer(stream, [owned, workspace, device = CurrentDevice()] {
      RequireDeviceMemory(workspace, owned->workspace_bytes, device, "the workspace");
      return owned->run(workspace);
    });
  });
}

}  // namespace cannery::npu
