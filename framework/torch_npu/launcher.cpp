// The PrivateUse1 kernel of every operator. It is compiled against the user's own torch and torch_npu, and
// knows no operator, so it is compiled once for all packages.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>
#include <torch_npu/csrc/core/npu/NPUFormat.h>
#include <torch_npu/csrc/core/npu/NPUStream.h>
#include <torch_npu/csrc/framework/OpCommand.h>

#include <mutex>
#include <optional>
#include <set>

#include "framework/aclnn/aclnn_call.h"
#include "framework/torch_npu/reaper.h"

namespace cannery::aclnn {
namespace {

constexpr std::pair<at::ScalarType, DType> kTypes[] = {
    {at::kFloat, DType::kFloat32}, {at::kHalf, DType::kFloat16}, {at::kBFloat16, DType::kBfloat16},
    {at::kChar, DType::kInt8},     {at::kByte, DType::kUint8},   {at::kShort, DType::kInt16},
    {at::kInt, DType::kInt32},     {at::kLong, DType::kInt64},   {at::kBool, DType::kBool},
};

DType HostType(at::ScalarType type) {
  for (const auto& [in_torch, on_host] : kTypes) {
    if (in_torch == type) return on_host;
  }
  TORCH_CHECK_TYPE(false, "the launcher does not know ", type);
}

at::ScalarType TorchType(DType type) {
  for (const auto& [in_torch, on_host] : kTypes) {
    if (on_host == type) return in_torch;
  }
  TORCH_CHECK_TYPE(false, "the launcher does not know ", InfoOf(type).name);
}

// An absent input is an undefined tensor.
Tensor Describe(const at::Tensor& tensor) {
  Tensor view;
  if (!tensor.defined()) return view;
  view.type = HostType(tensor.scalar_type());
  view.SetShape(tensor.sizes().vec());
  // A contiguous tensor may have any stride along an axis of length 1; aclnn gets the usual ones.
  if (!tensor.is_contiguous()) view.strides = tensor.strides().vec();
  return view;
}

Operand OperandOf(const at::Tensor& tensor) {
  Operand operand{Describe(tensor)};
  if (!tensor.defined()) return operand;
  operand.view.data = const_cast<void*>(tensor.storage().data());
  operand.offset = tensor.storage_offset();
  operand.stored_elements = static_cast<int64_t>(tensor.storage().nbytes() / tensor.itemsize());
  return operand;
}

Attribute AttributeOf(const c10::IValue& value) {
  if (value.isString()) return value.toStringRef();
  if (value.isBool()) return value.toBool();
  if (value.isDouble()) return value.toDouble();
  if (value.isDoubleList()) return value.toDoubleVector();
  if (value.isIntList()) return value.toIntVector();
  return value.toInt();
}

// torch_npu may keep a tensor in one of the cube unit's blocked formats, which its strides do not show.
bool HasPlainFormat(const at::Tensor& tensor) {
  const int64_t format = at_npu::native::get_npu_format(tensor);
  return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
         format == ACL_FORMAT_NCDHW;
}

at::Tensor LaidOut(at::Tensor tensor, const InputRole& role) {
  if (!tensor.defined()) return tensor;
  if (!HasPlainFormat(tensor)) tensor = at_npu::native::npu_format_cast(tensor, ACL_FORMAT_ND);
  return tensor.is_contiguous() || ReadsInPlace(role, Describe(tensor)) ? tensor : tensor.contiguous();
}

using Storages = std::vector<c10::Storage>;

void FreeLater(Storages* storages) { HandToReaper(std::shared_ptr<Storages>(storages)); }

class Kernel final : public c10::OperatorKernel {
 public:
  Kernel(const char* package, const BoundOperator& op) : package_(package), op_(op) {}

  void operator()(const c10::OperatorHandle& handle, c10::DispatchKeySet, torch::jit::Stack* stack) {
    const std::vector<c10::IValue> arguments = torch::jit::pop(*stack, handle.schema().arguments().size());
    std::vector<at::Tensor> inputs;
    Attributes attributes;
    for (const c10::IValue& argument : arguments) {
      if (inputs.size() == op_.inputs.size()) {
        attributes.push_back(AttributeOf(argument));
      } else {
        inputs.push_back(argument.isNone() ? at::Tensor() : argument.toTensor());
      }
    }
    try {
      for (at::Tensor& output : Run(inputs, attributes)) stack->emplace_back(std::move(output));
    } catch (const std::invalid_argument& refusal) {
      TORCH_CHECK_VALUE(false, refusal.what());
    }
  }

 private:
  std::vector<at::Tensor> Run(const std::vector<at::Tensor>& inputs, const Attributes& attributes) {
    const at::Device device = CommonDevice(inputs);
    const c10::DeviceGuard guard(device);
    RequireTypes(inputs);

    std::vector<Tensor> views;
    for (const at::Tensor& input : inputs) views.push_back(Describe(input));
    std::vector<at::Tensor> outputs;
    bool has_work = false;
    for (const Tensor& output : op_.infer(views, attributes)) {
      outputs.push_back(at::empty(output.shape, at::device(device).dtype(TorchType(output.type))));
      has_work |= outputs.back().numel() > 0;
    }
    if (!has_work) return outputs;
    for (const OutputRole& role : op_.outputs) {
      if (role.zeroed) outputs[role.index].zero_();
    }

    std::vector<at::Tensor> tensors;
    for (const InputRole& role : op_.inputs) tensors.push_back(LaidOut(inputs[role.index], role));
    tensors.insert(tensors.end(), outputs.begin(), outputs.end());
    Enqueue(tensors, attributes, device);
    return outputs;
  }

  // The first phase runs here, not in torch_npu's queue: a failure there drops every later launch.
  void Enqueue(const std::vector<at::Tensor>& tensors, const Attributes& attributes,
               at::Device device) const {
    std::vector<Operand> operands;
    const std::shared_ptr<Storages> kept_alive(new Storages, FreeLater);
    for (const at::Tensor& tensor : tensors) {
      operands.push_back(OperandOf(tensor));
      if (tensor.defined()) kept_alive->push_back(tensor.storage());
    }
    // torch_npu tracks whose limit on cores each thread follows, and says when that must change.
    const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(/*need_empty=*/false);
    if (c10_npu::check_enqueue_need_use(stream)) UseStreamLimit(stream);
    const auto launch = std::make_shared<Launch>(op_, operands, attributes);

    void* workspace = nullptr;
    if (const auto bytes = static_cast<int64_t>(launch->workspace_bytes())) {
      kept_alive->push_back(at::empty({bytes}, at::device(device).dtype(at::kByte)).storage());
      workspace = kept_alive->back().mutable_data();
    }
    at_npu::native::OpCommand::RunOpApiV2(op_.function, [launch, workspace, stream, kept_alive] {
      if (c10_npu::check_dequeue_need_use(stream)) UseStreamLimit(stream);
      launch->Start(workspace, stream);
      return 0;
    });
  }

  at::Device CommonDevice(const std::vector<at::Tensor>& inputs) const {
    std::optional<at::Device> device;
    for (const at::Tensor& input : inputs) {
      if (!input.defined()) continue;
      TORCH_CHECK_VALUE(input.device() == device.value_or(input.device()), op_.name,
                        ": all tensors must be on one device, got ", ListDevices(inputs));
      device = input.device();
    }
    return *device;
  }

  std::string ListDevices(const std::vector<at::Tensor>& inputs) const {
    std::string text;
    for (const InputRole& role : op_.inputs) {
      const at::Tensor& input = inputs[role.index];
      if (input.defined()) text += c10::str(text.empty() ? "" : ", ", role.name, " on ", input.device());
    }
    return text;
  }

  // Python knows which types a chip has, and words the refusal. It is asked once for each combination.
  void RequireTypes(const std::vector<at::Tensor>& inputs) {
    std::vector<std::optional<at::ScalarType>> types;
    for (const at::Tensor& input : inputs) {
      types.push_back(input.defined() ? std::optional(input.scalar_type()) : std::nullopt);
    }
    if (const std::lock_guard lock(mutex_); accepted_types_.count(types) > 0) return;
    c10::List<std::optional<at::Tensor>> tensors;
    for (const at::Tensor& input : inputs)
      tensors.push_back(input.defined() ? std::optional(input) : std::nullopt);
    torch::jit::Stack stack{package_, op_.name, tensors};
    c10::Dispatcher::singleton().findSchemaOrThrow("_cannery_npu::require_types", "").callBoxed(stack);
    const std::lock_guard lock(mutex_);
    accepted_types_.insert(types);
  }

  const std::string package_;
  const BoundOperator& op_;
  std::mutex mutex_;
  std::set<std::vector<std::optional<at::ScalarType>>> accepted_types_;
};

}  // namespace

// Gives each operator of a package its kernel for `npu` tensors. Returns null, or why it cannot.
extern "C" __attribute__((visibility("default"))) const char* cannery_register_package(
    const char* package, const char* table_path, const char* opapi_path, const char* why_unknown) {
  static std::string failure;
  try {
    // Neither is ever destroyed: torch_npu's queue may still launch while the process exits.
    const auto& operators =
        *new std::vector<BoundOperator>(BindOperators(table_path, opapi_path, why_unknown));
    auto& library =
        *new torch::Library(torch::Library::IMPL, package, c10::DispatchKey::PrivateUse1, __FILE__, __LINE__);
    for (const BoundOperator& op : operators) {
      library.impl(op.overload.c_str(),
                   torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Kernel>(package, op)));
    }
    return nullptr;
  } catch (const std::exception& error) {
    failure = error.what();
    return failure.c_str();
  }
}

}  // namespace cannery::aclnn
