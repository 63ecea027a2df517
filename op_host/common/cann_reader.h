// Visitors that fill a Call from CANN's contexts.
#pragma once

#include "call.h"
#include "register/op_def_registry.h"

namespace cannery {
namespace cann {

// CANN returns null for whatever it lacks.
template <class T>
T& Require(T* pointer, const std::string& what) {
  if (pointer == nullptr) throw std::invalid_argument("CANN passed no " + what);
  return *pointer;
}

inline Dims ToDims(const gert::Shape& shape) {
  Dims dims(shape.GetDimNum());
  for (size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = shape.GetDim(axis);
  return dims;
}

inline Dims ToDims(const gert::StorageShape& shape) { return ToDims(shape.GetStorageShape()); }

// Reads input shapes and attributes, which both shape inference and tiling get.
template <class Context>
class ShapeReader : public CallVisitor {
 public:
  explicit ShapeReader(Context* context) : context_(context) {}

  void Input(const InputRole& role, Tensor& tensor) {
    if (role.optional && context_->GetOptionalInputShape(role.index) == nullptr) return;
    tensor.SetShape(ToDims(Require(role.optional ? context_->GetOptionalInputShape(role.index)
                                                 : context_->GetRequiredInputShape(role.index),
                                   role.name)));
  }

  void Attribute(const AttributeRole& role, int64_t& value) { value = *Read<int64_t>(role); }
  void Attribute(const AttributeRole& role, double& value) { value = *Read<float>(role); }
  void Attribute(const AttributeRole& role, bool& value) { value = *Read<bool>(role); }
  void Attribute(const AttributeRole& role, std::vector<int64_t>& values) {
    const auto& list = Require(Attributes().GetListInt(role.index), role.name);
    values.assign(list.GetData(), list.GetData() + list.GetSize());
  }
  void Attribute(const AttributeRole& role, std::vector<double>& values) {
    const auto& list = Require(Attributes().GetListFloat(role.index), role.name);
    values.assign(list.GetData(), list.GetData() + list.GetSize());
  }
  template <class Choice>
  void Attribute(const AttributeRole& role, Choice& value) {
    value = ParseChoice<Choice>(role.name, Read<char>(role));
  }

 protected:
  Context* context_;

 private:
  using RuntimeAttrs = decltype(*std::declval<Context>().GetAttrs());
  RuntimeAttrs Attributes() const { return Require(context_->GetAttrs(), "attributes"); }

  template <class T>
  const T* Read(const AttributeRole& role) const {
    return &Require(Attributes().template GetAttrPointer<T>(role.index), role.name);
  }
};

class TilingReader : public ShapeReader<gert::TilingContext> {
 public:
  explicit TilingReader(gert::TilingContext* context) : ShapeReader(context) {}

  void Input(const InputRole& role, Tensor& tensor) {
    ShapeReader::Input(role, tensor);
    if (!tensor.present) return;
    const gert::CompileTimeTensorDesc* desc = role.optional ? context_->GetOptionalInputDesc(role.index)
                                                            : context_->GetRequiredInputDesc(role.index);
    tensor.type = static_cast<DType>(Require(desc, role.name).GetDataType());
#ifndef CANNERY_CANN_DROPS_STRIDES
    if (role.strided_from > 0) ReadStrides(role, tensor);
#endif
  }

  void Output(const OutputRole& role, Tensor& tensor) {
    tensor.SetShape(ToDims(Require(context_->GetOutputShape(role.index), role.name)));
    tensor.type = static_cast<DType>(Require(context_->GetOutputDesc(role.index), role.name).GetDataType());
  }

 private:
  // A graph's tensors are contiguous and come without strides. A view's offset is already in its address.
  void ReadStrides(const InputRole& role, Tensor& tensor) const {
    const gert::Stride* strides = role.optional ? context_->GetOptionalInputStride(role.index)
                                                : context_->GetRequiredInputStride(role.index);
    if (strides == nullptr || strides->GetDimNum() != tensor.shape.size()) return;
    for (size_t axis = 0; axis < tensor.shape.size(); ++axis) tensor.strides[axis] = strides->GetStride(axis);
    if (IsReadableInPlace(tensor)) return;
    throw std::invalid_argument(std::string(role.name) + " must be contiguous, or a view of at most " +
                                std::to_string(kMaxViewRank) +
                                " axes whose last has stride 0 or 1, got shape " + Show(tensor.shape) +
                                " with strides " + Show(tensor.strides));
  }
};

}  // namespace cann
}  // namespace cannery
