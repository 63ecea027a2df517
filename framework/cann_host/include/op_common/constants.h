// CANN's helpers that read the values of an input on the host.
#pragma once

#include "op_common/log.h"

namespace cannery {
namespace host {

template <class T>
std::vector<int64_t> Widened(const gert::Tensor& tensor) {
  return {tensor.GetData<T>(), tensor.GetData<T>() + tensor.GetShapeSize()};
}

inline bool ReadIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
  if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
  const ge::DataType type = tensor->GetDataType();
  if (type == ge::DT_INT32) return values = Widened<int32_t>(*tensor), true;
  if (type == ge::DT_UINT32) return values = Widened<uint32_t>(*tensor), true;
  return (type == ge::DT_INT64 || type == ge::DT_UINT64) && (values = Widened<int64_t>(*tensor), true);
}

}  // namespace host
}  // namespace cannery

namespace Ops {
namespace Base {

using namespace ge;

template <class Element>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  if (tensor->GetAddr() == nullptr) return false;
  shape.SetScalar();
  for (int64_t size : cannery::host::Widened<Element>(*tensor)) shape.AppendDim(size);
  return true;
}

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
  std::vector<int64_t> values;
  if (!cannery::host::ReadIntegers(context->GetInputTensor(input), values) || values.empty()) return false;
  return value = static_cast<T>(values.front()), true;
}

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
  std::vector<int64_t> sizes;
  if (!cannery::host::ReadIntegers(context->GetInputTensor(input), sizes)) return false;
  shape.SetScalar();
  for (int64_t size : sizes) shape.AppendDim(size);
  return true;
}

}  // namespace Base
}  // namespace Ops
