#pragma once

#include <aclnn/acl_meta.h>

#include <string>

#include "op_host/common/dims.h"
#include "stream.h"

struct aclTensor {
  aclDataType type;
  cannery::Dims shape;
  cannery::Dims strides;  // In elements.
  char* data;             // The first element of the view.
  size_t bytes;           // From there to the end of its last element.
  bool within_storage;
};

// What the first phase of an aclnn call hands to the second. It serves once.
struct aclOpExecutor {
  uint64_t workspace_bytes;
  std::function<cannery::npu::Milliseconds(void* workspace)> run;
};

namespace cannery::npu {

// Throws unless the view lies inside its storage, in live memory of `device`.
void RequireOnDevice(const aclTensor& tensor, int device, const std::string& name);

// The second phase of every aclnn call.
aclnnStatus Execute(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, aclrtStream stream);

}  // namespace cannery::npu
