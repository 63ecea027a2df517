// Moves arguments between lists and any generated Call.
#pragma once

#include "framework/aclnn/aclnn_call.h"

namespace cannery::aclnn {

class AttributeReader : public CallVisitor {
 public:
  explicit AttributeReader(const Attributes& attributes) : attributes_(attributes) {}

  template <typename T>
  void Attribute(const AttributeRole& role, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = ParseChoice<T>(role.name, std::get<std::string>(attributes_.at(role.index)));
    } else {
      value = std::get<T>(attributes_.at(role.index));
    }
  }

 private:
  const Attributes& attributes_;
};

struct InputReader : CallVisitor {
  void Input(const InputRole& role, Tensor& tensor) { tensor = inputs.at(role.index); }

  const std::vector<Tensor>& inputs;
};

struct OutputCollector : CallVisitor {
  void Output(const OutputRole&, Tensor& tensor) { outputs.push_back(std::move(tensor)); }

  std::vector<Tensor> outputs;
};

template <typename Call>
std::vector<Tensor> Infer(const std::vector<Tensor>& inputs, const Attributes& attributes) {
  Call call;
  InputReader input_reader{{}, inputs};
  call.Visit(input_reader);
  AttributeReader attribute_reader(attributes);
  call.Visit(attribute_reader);
  const Status checked = call.Check();
  if (!checked.ok()) throw std::invalid_argument(checked.message());
  call.InferShapes();
  call.InferTypes();
  OutputCollector collector;
  call.Visit(collector);
  return std::move(collector.outputs);
}

// An attribute as the first phase takes it.
template <typename T>
T Pass(Attribute& attribute) {
  if constexpr (std::is_same_v<T, char*>) {
    return std::get<std::string>(attribute).data();
  } else {
    return std::get<T>(attribute);
  }
}

}  // namespace cannery::aclnn
