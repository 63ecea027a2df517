// Makes an operator's entry in the table from its generated Call and the type of its first phase.
#pragma once

#include <utility>

#include "framework/aclnn/limits.h"
#include "framework/aclnn/operator_table.h"

namespace cannery::aclnn {

struct RoleCollector : CallVisitor {
  void Input(const InputRole& role, Tensor&) { op.inputs.push_back(role); }
  void Output(const OutputRole& role, Tensor&) { op.outputs.push_back(role); }

  Operator& op;
};

struct ArgumentReader : CallVisitor {
  void Input(const InputRole& role, Tensor& tensor) { tensor = inputs.at(role.index); }

  template <typename T>
  void Attribute(const AttributeRole& role, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = ParseChoice<T>(role.name, std::get<std::string>(attributes.at(role.index)));
    } else {
      value = std::get<T>(attributes.at(role.index));
    }
  }

  const std::vector<Tensor>& inputs;
  const Attributes& attributes;
};

struct OutputCollector : CallVisitor {
  void Output(const OutputRole&, Tensor& tensor) { outputs.push_back(std::move(tensor)); }

  std::vector<Tensor> outputs;
};

template <typename Call>
std::vector<Tensor> Infer(const std::vector<Tensor>& inputs, const Attributes& attributes) {
  Call call;
  ArgumentReader reader{{}, inputs, attributes};
  call.Visit(reader);
  const Status checked = call.Check();
  if (!checked.ok()) throw std::invalid_argument(checked.message());
  call.InferShapes();
  call.InferTypes();
  LimitChecker limits{{}, Call::Name()};
  call.Visit(limits);
  OutputCollector collector;
  call.Visit(collector);
  return std::move(collector.outputs);
}

template <typename Function>
struct FirstPhaseCaller;

template <typename... Parameters>
struct FirstPhaseCaller<aclnnStatus(Parameters...)> {
  static aclnnStatus Call(void* address, const std::vector<Argument>& arguments) {
    return Spread(address, arguments, std::index_sequence_for<Parameters...>());
  }

  template <size_t... kIndex>
  static aclnnStatus Spread(void* address, const std::vector<Argument>& arguments,
                            std::index_sequence<kIndex...>) {
    const auto function = reinterpret_cast<aclnnStatus (*)(Parameters...)>(address);
    return function(std::get<Parameters>(arguments.at(kIndex))...);
  }
};

template <typename Call, typename FirstPhase>
Operator TableEntry(const char* overload) {
  const std::string function = std::string("aclnn") + Call::OpType();
  Operator op{Call::Name(), overload, function, {}, {}, Infer<Call>, FirstPhaseCaller<FirstPhase>::Call};
  RoleCollector collector{{}, op};
  Call().Visit(collector);
  return op;
}

}  // namespace cannery::aclnn
