// Reduces the operands of an element-wise operator to as few axes as their strides allow.
#pragma once

#include <vector>

#include "../../op_kernel/common/elementwise_tiling.h"
#include "tensor.h"

namespace cannery {

static_assert(kMaxViewRank <= kWalkAxes, "a view must fit a walk");

using Operands = std::vector<const Tensor*>;

// The last operand is an output. Each of the others has its shape and is contiguous or a view of at most
// kWalkAxes axes, or else is contiguous and shorter along one axis.
inline Walk WalkOver(const Operands& operands) {
  const Dims& shape = operands.back()->shape;
  std::vector<Dims> strides;
  for (const Tensor* tensor : operands) {
    strides.push_back(tensor->shape == shape ? tensor->strides : ContiguousStrides(tensor->shape));
  }

  Walk walk = Walk();
  std::fill_n(walk.shape, kWalkAxes, 1);
  for (WalkOperand& operand : walk.operands) operand.strides[kColumnAxis] = 1;
  uint32_t open = kColumnAxis;
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    bool continues = walk.shape[open] > 1;
    for (size_t i = 0; i < operands.size(); ++i) {
      continues &=
          static_cast<uint64_t>(strides[i][axis]) == walk.operands[i].strides[open] * walk.shape[open];
    }
    if (!continues) {
      open -= walk.shape[open] > 1;
      for (size_t i = 0; i < operands.size(); ++i) walk.operands[i].strides[open] = strides[i][axis];
    }
    walk.shape[open] *= shape[axis];
  }

  const uint64_t rows = Numel(shape) / walk.shape[kColumnAxis];
  for (size_t i = 0; i < operands.size(); ++i) {
    walk.operands[i].columns = Numel(operands[i]->shape) / rows;
    walk.operands[i].element_bytes = SizeOf(operands[i]->type);
  }
  return walk;
}

}  // namespace cannery
