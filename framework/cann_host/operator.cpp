#include "operator.h"

namespace cannery::host {
namespace {

constexpr size_t kMaxRank = 8;  // Of a tensor that aclnn takes.

ops::OpDef Define(const Registry& registry, const std::string& op_type) {
  const auto found = registry.definitions.find(op_type);
  if (found == registry.definitions.end()) throw Refusal("no OpDef is registered for " + op_type);
  return found->second(op_type.c_str());
}

void Override(std::deque<ops::OpParamDef>& params, const std::deque<ops::OpParamDef>& for_chip) {
  for (const ops::OpParamDef& given : for_chip) {
    ops::OpParamDef& param = FindOrAdd(params, given.name.c_str());
    if (!given.types.empty()) param.types = given.types, param.combines = given.combines;
    if (!given.formats.empty()) param.formats = given.formats;
    if (!given.initial_values.empty()) param.initial_values = given.initial_values;
    param.host_reads_values |= given.host_reads_values;
    param.takes_views |= given.takes_views;
  }
}

void CheckCount(const std::deque<ops::OpParamDef>& params, const Tensors& tensors, const char* what) {
  if (tensors.size() != params.size()) {
    throw Refusal("the OpDef has " + std::to_string(params.size()) + " " + what + ", got " +
                  std::to_string(tensors.size()));
  }
  for (size_t index = 0; index < params.size(); ++index) {
    const ops::OpParamDef& param = params[index];
    if (tensors[index].empty() && param.option == ops::REQUIRED) throw Refusal(param.name + " is required");
    if (tensors[index].size() > 1 && param.option != ops::DYNAMIC) throw Refusal(param.name + " is no list");
  }
}

template <class T>
T InRow(const std::vector<T>& rows, size_t index, T otherwise) {
  return rows.empty() ? otherwise : rows[std::min(index, rows.size() - 1)];
}

gert::Tensor Describe(const ops::OpParamDef& param, const TensorInfo& given, int32_t format) {
  if (given.shape.size() > kMaxRank) {
    throw Refusal(param.name + " may have at most 8 dimensions on an NPU, got shape " + Show(given.shape));
  }
  gert::Tensor tensor;
  tensor.SetDataType(static_cast<ge::DataType>(given.type));
  tensor.SetStorageFormat(static_cast<ge::Format>(format));
  for (int64_t size : given.shape) tensor.GetShape().MutableOriginShape().AppendDim(size);
  tensor.GetShape().MutableStorageShape() = tensor.GetOriginShape();
  int64_t packed = 1;
  for (size_t axis = given.strides.size(); axis-- > 0; packed *= given.shape[axis]) {
    const int64_t stride = given.strides[axis];
    tensor.strides.SetStride(axis, stride);
    tensor.is_view |= given.shape.at(axis) > 1 && stride != packed && tensor.GetShapeSize() > 0;
  }
  if (tensor.is_view && !param.takes_views) throw Refusal(param.name + " must be contiguous");
  if (param.host_reads_values) tensor.host_data = given.data;
  return tensor;
}

NodeTensors DescribeAll(const std::deque<ops::OpParamDef>& params, const Tensors& given,
                        const int32_t* formats) {
  NodeTensors tensors;
  for (size_t index = 0; index < params.size(); ++index) {
    tensors.spans.push_back({tensors.all.size(), given[index].size()});
    for (const TensorInfo& info : given[index]) {
      tensors.all.push_back(Describe(params[index], info, formats[index]));
    }
  }
  return tensors;
}

// Attribute's alternatives, by the OpAttrDef calls that declare them.
const char* const kKinds[] = {"",         "Bool",    "Int",       "Float",      "String",
                              "ListBool", "ListInt", "ListFloat", "ListListInt"};

// aclnn narrows doubles to floats.
struct AttributeEncoder {
  Words operator()(std::monostate) const { return {}; }
  Words operator()(double value) const { return Encode(static_cast<float>(value)); }
  Words operator()(const std::vector<double>& list) const {
    return Encode(std::vector<float>(list.begin(), list.end()));
  }
  template <class T>
  Words operator()(const T& value) const {
    return Encode(value);
  }
};

}  // namespace

std::string Show(const std::vector<int64_t>& shape) {
  std::string text;
  for (int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

Operator::Operator(const Registry& registry, const std::string& op_type, const std::string& soc)
    : definition(Define(registry, op_type)) {
  if (const auto found = registry.callbacks.find(op_type); found != registry.callbacks.end()) {
    callbacks = found->second;
  }
  if (definition.infer_shape != nullptr) callbacks.infer_shape = definition.infer_shape;
  if (definition.infer_type != nullptr) callbacks.infer_type = definition.infer_type;
  if (definition.core.tile != nullptr) callbacks.tile = definition.core.tile;
  for (size_t index = 0; index < definition.inputs.size(); ++index) {
    definition.inputs[index].host_reads_values |= callbacks.inputs_read.count(index) > 0;
  }
  for (size_t index = 0; index < definition.outputs.size(); ++index) {
    definition.outputs[index].kernel_writes_shape |= callbacks.shapes_written.count(index) > 0;
  }
  if (const auto found = registry.configs.find(op_type); found != registry.configs.end()) {
    for (const auto& [chip, make] : found->second) definition.core.chips[chip] = make();
  }
  if (soc.empty()) return;
  const auto config = definition.core.chips.find(soc);
  if (config == definition.core.chips.end()) throw Refusal(op_type + " has no kernel for " + soc);
  Override(definition.inputs, config->second.inputs);
  Override(definition.outputs, config->second.outputs);
}

void Operator::CheckCounts(const Request& request) const {
  CheckCount(definition.inputs, request.inputs, "inputs");
  CheckCount(definition.outputs, request.outputs, "outputs");
}

std::optional<TypeRow> Operator::FitRow(size_t index, const Request& request, bool with_outputs) const {
  TypeRow row{index, {}, {}};
  std::map<std::string, int32_t> chosen;
  const auto fits = [&](const ops::OpParamDef& param, const std::vector<TensorInfo>& tensors) {
    int32_t type = InRow(param.types, param.combines ? 0 : index, ge::DT_UNDEFINED);
    if (chosen.count(param.type_from)) {
      type = chosen[param.type_from];
    } else if (param.combines && !tensors.empty() &&
               std::count(param.types.begin(), param.types.end(), tensors.front().type) > 0) {
      type = tensors.front().type;
    }
    chosen.emplace(param.name, type);
    row.types.push_back(type);
    row.formats.push_back(InRow(param.formats, index, ge::FORMAT_ND));
    return std::all_of(tensors.begin(), tensors.end(),
                       [type](const auto& given) { return given.type == type; });
  };
  for (size_t input = 0; input < definition.inputs.size(); ++input) {
    if (!fits(definition.inputs[input], request.inputs[input])) return std::nullopt;
  }
  for (size_t output = 0; output < definition.outputs.size(); ++output) {
    const std::vector<TensorInfo> none;
    if (!fits(definition.outputs[output], with_outputs ? request.outputs[output] : none)) return std::nullopt;
  }
  return row;
}

TypeRow Operator::FindRow(const Request& request, bool with_outputs) const {
  size_t rows = 1;
  for (const auto* params : {&definition.inputs, &definition.outputs}) {
    for (const ops::OpParamDef& param : *params)
      rows = std::max(rows, param.combines ? 1 : param.types.size());
  }
  // Of the rows with these types, the one with the most plain formats.
  const auto plain = [](const TypeRow& row) {
    return std::count(row.formats.begin(), row.formats.end(), ge::FORMAT_ND);
  };
  std::optional<TypeRow> best;
  for (size_t index = 0; index < rows; ++index) {
    const std::optional<TypeRow> row = FitRow(index, request, with_outputs);
    if (row && (!best || plain(*row) > plain(*best))) best = row;
  }
  if (best) return *best;

  std::string types;
  const auto list = [&types](const std::deque<ops::OpParamDef>& params, const Tensors& tensors) {
    for (size_t index = 0; index < params.size(); ++index) {
      for (const TensorInfo& tensor : tensors[index]) {
        types += (types.empty() ? "" : ", ") + params[index].name + " of " + FactsOf(tensor.type).name;
      }
    }
  };
  list(definition.inputs, request.inputs);
  if (with_outputs) list(definition.outputs, request.outputs);
  throw Refusal(request.soc + " has no kernel for " + types);
}

gert::RuntimeAttrs Operator::EncodeAttributes(const Request& request) const {
  if (request.attributes.size() > definition.attributes.size()) {
    throw Refusal("the OpDef has " + std::to_string(definition.attributes.size()) + " attributes, got " +
                  std::to_string(request.attributes.size()));
  }
  gert::RuntimeAttrs encoded;
  for (const ops::OpAttrDef& declared : definition.attributes) {
    const size_t index = encoded.values.size();
    const Attribute given = index < request.attributes.size() ? request.attributes[index] : Attribute();
    if (std::holds_alternative<std::monostate>(given)) {
      if (declared.required) throw Refusal("the attribute " + declared.name + " is required");
      encoded.values.push_back(declared.default_value);
    } else if (declared.kind != kKinds[given.index()]) {
      throw Refusal("the attribute " + declared.name + " must be " + declared.kind + ", got " +
                    kKinds[given.index()]);
    } else {
      encoded.values.push_back(std::visit(AttributeEncoder(), given));
    }
  }
  return encoded;
}

gert::ComputeNodeInfo Operator::MakeNode(const Request& request, const TypeRow& row) const {
  return {request.op_type, DescribeAll(definition.inputs, request.inputs, row.formats.data()),
          DescribeAll(definition.outputs, request.outputs, row.formats.data() + request.inputs.size()),
          EncodeAttributes(request)};
}

}  // namespace cannery::host
