#include "framework/aclnn/aclnn_call.h"

#include <stdexcept>

#include "framework/aclnn/runtime.h"

namespace cannery::aclnn {
namespace {

std::string Failure(const std::string& function, const std::string& outcome) {
  const char* reason = TheRuntime().recent_error();
  return std::string(reason ? reason : "no reason given") + " (" + function + " returned " + outcome + ")";
}

}  // namespace

std::vector<BoundOperator> BindOperators(const char* table_path, const char* opapi_path,
                                         const char* why_unknown) {
  TheRuntime();
  decltype(&cannery_operator_table) get_table;
  Find(OpenLibrary(table_path), "cannery_operator_table", get_table);
  const std::vector<Operator>* table = get_table(kTableVersion);
  if (table == nullptr)
    throw std::runtime_error(std::string(table_path) + " was built with another version of cannery");
  void* opapi = OpenLibrary(opapi_path);
  std::vector<BoundOperator> operators;
  for (const Operator& op : *table) {
    operators.push_back({op, FindAddress(opapi, op.function + "GetWorkspaceSize"), nullptr, why_unknown});
    Find(opapi, op.function, operators.back().second_phase);
  }
  return operators;
}

bool ReadsInPlace(const InputRole& role, const Tensor& view) {
  return TheRuntime().passes_strides && role.strided_from > 0 && view.shape.size() <= kMaxViewRank &&
         view.shape.back() >= role.strided_from && view.strides.back() <= 1;
}

void UseStreamLimit(aclrtStream stream) {
  const aclError status = TheRuntime().use_stream_limit(stream);
  if (status != 0)
    throw std::runtime_error(Failure("aclrtUseStreamResInCurrentThread", std::to_string(status)));
}

template <typename Handle>
const Handle* Launch::Keep(const Handle* handle, aclnnStatus (*destroy)(const Handle*), const char* creator) {
  if (handle == nullptr) throw std::runtime_error(op_.name + ": " + Failure(creator, "null"));
  handles_.emplace_back(handle, destroy);
  return handle;
}

Argument Launch::Convert(const Operand& operand) {
  const Tensor& view = operand.view;
  if (!view.present) return static_cast<const aclTensor*>(nullptr);
  const aclTensor* tensor = TheRuntime().create_tensor(
      view.shape.data(), view.shape.size(), static_cast<aclDataType>(view.type), view.strides.data(),
      operand.offset, ACL_FORMAT_ND, &operand.stored_elements, 1, view.data);
  return Keep(tensor, TheRuntime().destroy_tensor, "aclCreateTensor");
}

Argument Launch::Convert(std::vector<int64_t>& values) {
  const aclIntArray* array = TheRuntime().create_int_array(values.data(), values.size());
  return Keep(array, TheRuntime().destroy_int_array, "aclCreateIntArray");
}

Argument Launch::Convert(std::vector<double>& values) {
  const std::vector<float> narrowed(values.begin(), values.end());
  const aclFloatArray* array = TheRuntime().create_float_array(narrowed.data(), narrowed.size());
  return Keep(array, TheRuntime().destroy_float_array, "aclCreateFloatArray");
}

Launch::Launch(const BoundOperator& op, const std::vector<Operand>& operands, Attributes attributes)
    : op_(op), attributes_(std::move(attributes)) {
  // The first phase takes the inputs, the attributes, the outputs, and two places for its results.
  std::vector<Argument> arguments;
  for (const InputRole& role : op.inputs) arguments.push_back(Convert(operands[role.index]));
  for (Attribute& attribute : attributes_) {
    arguments.push_back(std::visit([this](auto& value) { return Convert(value); }, attribute));
  }
  for (const OutputRole& role : op.outputs)
    arguments.push_back(Convert(operands[op.inputs.size() + role.index]));
  arguments.insert(arguments.end(), {&workspace_bytes_, &executor_});

  const aclnnStatus status = op.call_first_phase(op.first_phase, arguments);
  if (status == 0) return;
  const std::string failure = Failure(op.function + "GetWorkspaceSize", std::to_string(status));
  if (status == ACLNN_ERR_PARAM_INVALID || status == ACLNN_ERR_INNER_TILING_ERROR) {
    throw std::invalid_argument(op.name + ": " + failure);
  }
  // This is the status for an operator that CANN has not found.
  const bool unknown = status == ACLNN_ERR_PARAM_NULLPTR;
  throw std::runtime_error(op.name + ": " + (unknown ? op.why_unknown : "") + failure);
}

void Launch::Start(void* workspace, aclrtStream stream) {
  const aclnnStatus status = op_.second_phase(workspace, workspace_bytes_, executor_, stream);
  if (status != 0) throw std::runtime_error(op_.name + ": " + Failure(op_.function, std::to_string(status)));
  handles_.clear();
}

}  // namespace cannery::aclnn
