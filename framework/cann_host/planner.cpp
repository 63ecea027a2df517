#include "framework/cann_host/planner.h"

#include "framework/sim/api.h"
#include "op_host/common/cann_adapter.h"

namespace {

constexpr size_t kMaxRank = 8;  // Of a tensor that aclnn takes.

std::map<std::string, ops::OpDef>& Registry() {
  static std::map<std::string, ops::OpDef> definitions;
  return definitions;
}

}  // namespace

int ops::OpDefFactory::OpDefRegister(const char* name, std::function<OpDef(const char*)> create) {
  Registry().emplace(name, create(name));
  return 0;
}

namespace cannery::host {
namespace {

platform_ascendc::SocVersion VersionOf(const std::string& soc) {
  using platform_ascendc::SocVersion;
  if (soc == "ascend310p") return SocVersion::ASCEND310P;
  return soc == "ascend950" ? SocVersion::ASCEND950 : SocVersion::ASCEND910B;
}

bool HasTypeRow(const ops::OpParams& params, const Node& node) {
  for (size_t row = 0; row < params.inputs.front().types.size(); ++row) {
    const auto fits = [row](const ops::OpParamDef& param, const NodeTensor& tensor) {
      return !tensor.present || tensor.desc.type == param.types.at(row);
    };
    if (std::equal(params.inputs.begin(), params.inputs.end(), node.inputs.begin(), fits)) return true;
  }
  return false;
}

Status CheckInputs(const ops::OpParams& params, const std::string& soc, const Node& node) {
  std::string types;
  for (size_t index = 0; index < params.inputs.size(); ++index) {
    const ops::OpParamDef& param = params.inputs[index];
    const NodeTensor& tensor = node.inputs.at(index);
    if (!tensor.present) {
      if (param.optional) continue;
      return Status::Refuse(param.name + " is required");
    }
    const Dims& shape = tensor.shape.shape.dims;
    if (shape.size() > kMaxRank) {
      return Status::Refuse(param.name + " may have at most 8 dimensions on an NPU, got shape " +
                            Show(shape));
    }
    if (!param.takes_views && tensor.strides.steps != ContiguousStrides(shape)) {
      return Status::Refuse(param.name + " must be contiguous");
    }
    types += (types.empty() ? "" : ", ") + param.name + " of " + InfoOf(DType(tensor.desc.type)).name;
  }
  return HasTypeRow(params, node) ? Status::Ok() : Status::Refuse(soc + " has no kernel for " + types);
}

// The outputs that the caller allocated must be those that a graph compiler would infer.
Status CheckOutputs(const ops::OpDef& definition, const Node& node) {
  Node inferred = node;
  inferred.outputs.assign(node.outputs.size(), NodeTensor());
  gert::InferShapeContext shapes(inferred);
  gert::InferDataTypeContext types(inferred);
  if (definition.infer_shape(&shapes) != ge::GRAPH_SUCCESS ||
      definition.infer_type(&types) != ge::GRAPH_SUCCESS) {
    return Status::Refuse(cann::LastRefusal());
  }
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    const NodeTensor &given = node.outputs[index], &wanted = inferred.outputs[index];
    if (given.shape.shape.dims != wanted.shape.shape.dims || given.desc.type != wanted.desc.type) {
      return Status::Refuse(definition.outputs[index].name + " must be " +
                            InfoOf(DType(wanted.desc.type)).name + " of shape " +
                            Show(wanted.shape.shape.dims));
    }
  }
  return Status::Ok();
}

}  // namespace

Status PlanNode(const std::string& op_type, const std::string& soc, Node node, LaunchPlan& plan) {
  const ops::OpDef& definition = Registry().at(op_type);
  const auto config = definition.core.chips.find(soc);
  fe::PlatFormInfos platform{VersionOf(soc), 0, 0};
  if (config == definition.core.chips.end() ||
      cannery_sim_chip(soc.c_str(), &platform.cores, &platform.ub_bytes) != 0) {
    return Status::Refuse(op_type + " has no kernel for " + soc);
  }
  const ops::OpParams& chip_params = config->second;
  const Status inputs = CheckInputs(chip_params.inputs.empty() ? definition : chip_params, soc, node);
  if (!inputs.ok()) return inputs;
  const Status outputs = CheckOutputs(definition, node);
  if (!outputs.ok()) return outputs;

  gert::TilingContext context(node, platform, plan);
  if (definition.core.tile(&context) != ge::GRAPH_SUCCESS) return Status::Refuse(cann::LastRefusal());
  return plan.blocks > 0 ? Status::Ok() : Status::Refuse("the tiling of " + op_type + " set no blocks");
}

}  // namespace cannery::host
