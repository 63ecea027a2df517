// The first phase of a package's operator on the virtual NPU: the real tiling now, the real kernel later.
#pragma once

#include <variant>
#include <vector>

#include "executor.h"

namespace cannery::npu {

using Tensors = std::vector<const aclTensor*>;  // Null for an absent input.
using Attribute = std::variant<int64_t, double, bool, char*, const aclIntArray*, const aclFloatArray*>;

aclnnStatus FirstPhase(const char* op_type, const Tensors& inputs, const std::vector<Attribute>& attributes,
                       const Tensors& outputs, uint64_t* workspace_bytes, aclOpExecutor** executor);

}  // namespace cannery::npu
