#include "tensor.h"

#include "element.h"
#include "error.h"
#include "memory.h"

namespace cannery::npu {

void RequireOnDevice(const aclTensor& tensor, int device, const std::string& name) {
  if (!tensor.within_storage) throw Error(ACLNN_ERR_PARAM_INVALID, name + " reaches outside its storage");
  RequireDeviceMemory(tensor.data, tensor.bytes, device, name);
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

extern "C" aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) {
  return new aclIntArray{{values, values + count}};
}

extern "C" aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) {
  return new aclFloatArray{{values, values + count}};
}

extern "C" aclnnStatus aclDestroyIntArray(const aclIntArray* array) {
  delete array;
  return ACL_SUCCESS;
}

extern "C" aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) {
  delete array;
  return ACL_SUCCESS;
}

}  // namespace cannery::npu
