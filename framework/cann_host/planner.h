// Does what CANN does before a launch: checks a call against its OpDef, then runs inference and tiling.
#pragma once

#include <cstring>

#include "op_host/common/call.h"
#include "register/contexts.h"

namespace cannery::host {

Status PlanNode(const std::string& op_type, const std::string& soc, Node node, LaunchPlan& plan);

// Describes a Call as CANN would.
class NodeBuilder {
 public:
  void Input(const InputRole&, const Tensor& tensor) { node.inputs.push_back(Describe(tensor)); }
  void Output(const OutputRole&, const Tensor& tensor) { node.outputs.push_back(Describe(tensor)); }

  void Attribute(const AttributeRole&, int64_t value) { Append(&value, sizeof value); }
  void Attribute(const AttributeRole&, bool value) { Append(&value, sizeof value); }
  void Attribute(const AttributeRole&, double value) {
    const float narrowed = static_cast<float>(value);
    Append(&narrowed, sizeof narrowed);
  }
  template <class Choice>
  void Attribute(const AttributeRole&, Choice value) {
    const std::string text = Spell(value);
    Append(text.c_str(), text.size() + 1);
  }

  Node node;

 private:
  static NodeTensor Describe(const Tensor& tensor) {
    return {tensor.present, {{tensor.shape}}, {tensor.strides}, {static_cast<ge::DataType>(tensor.type)}};
  }

  void Append(const void* value, size_t bytes) {
    std::memcpy(node.attributes.values.emplace_back(bytes).data(), value, bytes);
  }
};

template <class Call>
Status PlanLaunch(Call& call, const std::string& soc, LaunchPlan& plan) {
  NodeBuilder builder;
  call.Visit(builder);
  return PlanNode(Call::OpType(), soc, builder.node, plan);
}

}  // namespace cannery::host
