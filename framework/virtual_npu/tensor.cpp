#include "tensor.h"

#include <memory>

#include "device.h"
#include "element.h"
#include "error.h"
#include "memory.h"

namespace cannery::npu {

void RequireOnDevice(const aclTensor& tensor, int device, const std::string& name) {
  if (!tensor.within_storage) throw Error(ACLNN_ERR_PARAM_INVALID, name + " reaches outside its storage");
  RequireDeviceMemory(tensor.data, tensor.bytes, device, name);
}

aclnnStatus Execute(void* workspace, uint64_t workspace_bytes, aclOpExecutor* executor, aclrtStream stream) {
  return StatusOf([&] {
    const std::shared_ptr<aclOpExecutor> owned(executor);
    if (!owned) throw Error(ACLNN_ERR_PARAM_INVALID, "the executor is null");
    if (workspace_bytes < owned->workspace_bytes) {
      throw Error(ACLNN_ERR_PARAM_INVALID, "the workspace is smaller than the first phase asked for");
    }
    Defer(stream, [owned, workspace, device = CurrentDevice()] {
      RequireDeviceMemory(workspace, owned->workspace_bytes, device, "the workspace");
      return owned->run(workspace);
    });
  });
}

extern "C" aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type,
                                      const int64_t* strides, int64_t offset, aclFormat,
                                      const int64_t* storage_shape, uint64_t storage_rank, void* storage) {
  aclTensor* tensor = nullptr;
  StatusOf([&] {
    const Dims sizes(shape, shape + rank);
    const Dims steps = strides == nullptr ? ContiguousStrides(sizes) : Dims(strides, strides + rank);
    int64_t span = 1;
    for (size_t axis = 0; axis < rank; ++axis) span += (sizes[axis] - 1) * steps[axis];
    if (Numel(sizes) == 0) span = 0;
    const size_t element_bytes = ElementOf(type).bytes;
    const int64_t stored = Numel(Dims(storage_shape, storage_shape + storage_rank));
    char* first = static_cast<char*>(storage) + offset * element_bytes;
    tensor =
        new aclTensor{type, sizes, steps, first, span * element_bytes, span == 0 || offset + span <= stored};
  });
  return tensor;
}

extern "C" aclnnStatus aclDestroyTensor(const aclTensor* tensor) {
  delete tensor;
  return ACL_SUCCESS;
}

}  // namespace cannery::npu
