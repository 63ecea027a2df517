// A tensor as host tiling and the CPU backend see it.
#pragma once

#include "dims.h"

namespace cannery {

// The values are those of ge::DataType and aclDataType.
enum class DType : int32_t {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 6,
  kInt64 = 9,
  kFloat64 = 11,
  kBool = 12,
  kBfloat16 = 27,
};

struct DTypeInfo {
  const char* name;
  uint32_t bytes;
};

inline DTypeInfo InfoOf(DType type) {
  switch (type) {
    case DType::kFloat32:
      return {"float32", 4};
    case DType::kFloat16:
      return {"float16", 2};
    case DType::kInt8:
      return {"int8", 1};
    case DType::kInt32:
      return {"int32", 4};
    case DType::kUint8:
      return {"uint8", 1};
    case DType::kInt16:
      return {"int16", 2};
    case DType::kInt64:
      return {"int64", 8};
    case DType::kFloat64:
      return {"float64", 8};
    case DType::kBool:
      return {"bool", 1};
    case DType::kBfloat16:
      return {"bfloat16", 2};
  }
  return {"an unknown type", 0};
}

inline uint32_t SizeOf(DType type) { return InfoOf(type).bytes; }

struct Tensor {
  void* data = nullptr;  // Null during tiling.
  DType type = DType::kFloat32;
  Dims shape;
  Dims strides;  // In elements.
  bool present = false;

  void SetShape(Dims dims) {
    shape.swap(dims);
    strides = ContiguousStrides(shape);
    present = true;
  }

  template <class T>
  T* As() const {
    return static_cast<T*>(data);
  }
};

constexpr size_t kMaxViewRank = 5;

// Whether kernels can read the tensor where it lies. Axes of length 1 do not count.
inline bool IsReadableInPlace(const Tensor& tensor) {
  const Dims packed = ContiguousStrides(tensor.shape);
  bool contiguous = true;
  size_t axes = 0;
  int64_t last_stride = 1;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] == 1) continue;
    contiguous = contiguous && tensor.strides[axis] == packed[axis];
    last_stride = tensor.strides[axis];
    ++axes;
  }
  return contiguous || Numel(tensor.shape) == 0 ||
         (axes <= kMaxViewRank && (last_stride == 0 || last_stride == 1));
}

}  // namespace cannery
