// Shapes and tensors as host code sees them.
#pragma once

#include "cann/types.h"

namespace cannery {
namespace host {

// What shapes and strides share: up to 25 numbers, and no error for an index past the end.
template <class Self>
class Axes {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  const int64_t& operator[](size_t axis) const { return values_[axis]; }
  int64_t& operator[](size_t axis) { return values_[axis]; }
  bool operator==(const Self& other) const { return ToVector() == other.ToVector(); }
  bool operator!=(const Self& other) const { return ToVector() != other.ToVector(); }
  std::vector<int64_t> ToVector() const { return {values_, values_ + std::min(rank_, size_t(kMaxDimNum))}; }

 protected:
  int64_t Get(size_t axis) const { return axis < kMaxDimNum ? values_[axis] : int64_t(kInvalidDimValue); }
  void Set(size_t axis, int64_t value) {
    if (axis >= kMaxDimNum) return;
    values_[axis] = value;
    rank_ = std::max(rank_, axis + 1);
  }
  Self& Append(int64_t value) { return Set(rank_, value), static_cast<Self&>(*this); }

 private:
  size_t rank_ = 0;
  int64_t values_[kMaxDimNum] = {};
};

}  // namespace host
}  // namespace cannery

namespace gert {

struct Shape : cannery::host::Axes<Shape> {
  Shape() {}
  Shape(const std::initializer_list<int64_t>& sizes) {
    for (int64_t size : sizes) Append(size);
  }

  int64_t GetDim(size_t axis) const { return Get(axis); }
  void SetDim(size_t axis, int64_t size) { Set(axis, size); }
  Shape& AppendDim(int64_t size) { return Append(size); }
  bool IsScalar() const { return GetDimNum() == 0; }
  void SetScalar() { SetDimNum(0); }
  int64_t GetShapeSize() const {
    int64_t elements = 1;
    for (int64_t size : ToVector()) {
      if (ge::MulOverflow(elements, size, elements)) return kInvalidDimValue;
    }
    return elements;
  }
};

struct Stride : cannery::host::Axes<Stride> {
  Stride() {}
  Stride(const std::initializer_list<int64_t>& strides) {
    for (int64_t stride : strides) Append(stride);
  }

  int64_t GetStride(size_t axis) const { return Get(axis); }
  void SetStride(size_t axis, int64_t stride) { Set(axis, stride); }
  Stride& AppendStride(int64_t stride) { return Append(stride); }
};

class StorageShape {
 public:
  StorageShape() {}
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_, storage_;
};

template <class T>
class Range {
 public:
  Range() {}
  Range(T* min, T* max) : min_(min), max_(max) {}
  explicit Range(T* both) : min_(both), max_(both) {}

  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }
  const T* GetMin() const { return min_; }
  const T* GetMax() const { return max_; }
  T* GetMin() { return min_; }
  T* GetMax() { return max_; }

 private:
  T *min_ = nullptr, *max_ = nullptr;
};

// The simulator changes no layout, so a tensor is stored in its original format.
class StorageFormat {
 public:
  explicit StorageFormat(ge::Format format = ge::FORMAT_ND) : format_(format) {}
  ge::Format GetOriginFormat() const { return format_; }
  ge::Format GetStorageFormat() const { return format_; }

 private:
  ge::Format format_;
};

class CompileTimeTensorDesc {
 public:
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  void SetStorageFormat(ge::Format format) { format_ = StorageFormat(format); }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

// It has data only if the operator declares that it depends on this input's values.
class Tensor : public CompileTimeTensorDesc {
 public:
  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }
  TensorPlacement GetPlacement() const { return host_data != nullptr ? kOnHost : kOnDeviceHbm; }
  const void* GetAddr() const { return host_data; }
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(host_data);
  }

  // The simulator's own.
  const void* host_data = nullptr;
  Stride strides;
  bool is_view = false;

 private:
  StorageShape shape_;
};

using TensorRange = Range<Tensor>;

}  // namespace gert
