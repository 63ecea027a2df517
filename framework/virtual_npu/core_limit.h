// Limits on the vector cores that a launch may use.
#pragma once

#include <acl/acl.h>

namespace cannery::npu {

// The stream's limit, else its device's, else all that the chip has.
uint32_t CoresOfStream(aclrtStream stream);

// What aclnn goes by: the cores of the stream that the thread last passed to
// aclrtUseStreamResInCurrentThread, else those of the current device.
uint32_t CoresOfThread();

}  // namespace cannery::npu
