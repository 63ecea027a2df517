// The two built-in operators that torch_npu's own copies call. Python computes all the others on the CPU.
#include <cstring>

#include "element.h"
#include "error.h"
#include "executor.h"
#include "memory.h"
#include "tensor.h"

namespace cannery::npu {
namespace {

aclTensor Broadcast(aclTensor tensor, const Dims& shape) {
  const Error mismatch(ACLNN_ERR_PARAM_INVALID,
                       "cannot copy shape " + Show(tensor.shape) + " to " + Show(shape));
  if (tensor.shape.size() > shape.size()) throw mismatch;
  Dims strides(shape.size(), 0);
  const size_t added = shape.size() - tensor.shape.size();
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] == 1) continue;
    if (tensor.shape[axis] != shape[added + axis]) throw mismatch;
    strides[added + axis] = tensor.strides[axis];
  }
  tensor.shape = shape;
  tensor.strides = strides;
  return tensor;
}

class Copy {
 public:
  Copy(const aclTensor& to, const aclTensor& from)
      : to_(to),
        from_(Broadcast(from, to.shape)),
        to_element_(ElementOf(to.type)),
        from_element_(ElementOf(from.type)) {}

  Milliseconds operator()(void* /*workspace*/) const {
    RequireOnDevice(to_, kAnyDevice, "the destination of a copy");
    RequireOnDevice(from_, kAnyDevice, "the source of a copy");
    Walk(0, to_.data, from_.data);
    return {};
  }

 private:
  void Walk(size_t axis, char* to, const char* from) const {
    if (axis < to_.shape.size()) {
      for (int64_t index = 0; index < to_.shape[axis]; ++index) {
        Walk(axis + 1, to + index * to_.strides[axis] * to_element_.bytes,
             from + index * from_.strides[axis] * from_element_.bytes);
      }
    } else if (to_.type == from_.type) {
      std::memmove(to, from, to_element_.bytes);
    } else {
      to_element_.store(to, from_element_.load(from));
    }
  }

  aclTensor to_, from_;
  Element to_element_, from_element_;
};

}  // namespace

extern "C" {

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor* to, const aclTensor* from, uint64_t* workspace_bytes,
                                             aclOpExecutor** executor) {
  if (to == nullptr || from == nullptr) return ACLNN_ERR_PARAM_INVALID;  // aclCreateTensor has said why.
  return StatusOf([&] {
    cannery_read_package_path();
    *workspace_bytes = 0;
    *executor = new aclOpExecutor{0, Copy(*to, *from)};
  });
}

aclnnStatus aclnnInplaceCopy(void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream) {
  return SecondPhase(workspace, bytes, executor, stream);
}

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* from, aclDataType, aclTensor* to,
                                      uint64_t* workspace_bytes, aclOpExecutor** executor) {
  return aclnnInplaceCopyGetWorkspaceSize(to, from, workspace_bytes, executor);
}

aclnnStatus aclnnCast(void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream) {
  return SecondPhase(workspace, bytes, executor, stream);
}

}  // extern "C"
}  // namespace cannery::npu
