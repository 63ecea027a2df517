// The arguments of aclnn calls.
#pragma once

#include <aclnn/acl_meta.h>

#include <string>
#include <vector>

#include "op_host/common/dims.h"

struct aclTensor {
  aclDataType type;
  cannery::Dims shape;
  cannery::Dims strides;  // In elements.
  char* data;             // The first element of the view.
  size_t bytes;           // From there to the end of its last element.
  bool within_storage;
};

struct aclIntArray {
  std::vector<int64_t> values;
};

struct aclFloatArray {
  std::vector<float> values;
};

namespace cannery::npu {

// Throws unless the view lies inside its storage, in live memory of `device`.
void RequireOnDevice(const aclTensor& tensor, int device, const std::string& name);

}  // namespace cannery::npu
