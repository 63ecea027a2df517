// CANN's descriptions of tensors and attributes, as far as op_host uses them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;

enum DataType {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_INT16 = 6,
  DT_INT64 = 9,
  DT_DOUBLE = 11,
  DT_BF16 = 27,
  DT_UNDEFINED = 28,
};

enum Format { FORMAT_ND = 2 };

}  // namespace ge

namespace gert {

struct Shape {
  size_t GetDimNum() const { return dims.size(); }
  int64_t GetDim(size_t axis) const { return dims.at(axis); }
  void SetDimNum(size_t rank) { dims.resize(rank); }
  Shape& AppendDim(int64_t size) { return dims.push_back(size), *this; }

  std::vector<int64_t> dims;
};

struct StorageShape {
  const Shape& GetStorageShape() const { return shape; }

  Shape shape;
};

struct Stride {
  size_t GetDimNum() const { return steps.size(); }
  int64_t GetStride(size_t axis) const { return steps.at(axis); }

  std::vector<int64_t> steps;
};

struct CompileTimeTensorDesc {
  ge::DataType GetDataType() const { return type; }

  ge::DataType type = ge::DT_UNDEFINED;
};

struct RuntimeAttrs {
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return index < values.size() ? reinterpret_cast<const T*>(values[index].data()) : nullptr;
  }

  std::vector<std::vector<char>> values;
};

}  // namespace gert
