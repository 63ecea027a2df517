#include "custom_operator.h"

#include <dlfcn.h>

#include <cstring>
#include <filesystem>

#include "framework/sim/api.h"
#include "memory.h"

namespace cannery::npu {
namespace {

// Filled in by cannery/_npu/virtual_package.py.
struct Answer {
  const CannerySimKernel* kernel;
  char failure[8192];  // Why there is no kernel.
};

// `types` has an aclDataType for each of the operator's tensors; ACL_DT_UNDEFINED for an absent one.
using Resolver = void (*)(const char* op, const char* soc, const int32_t* types, Answer* answer);

Resolver resolver = nullptr;

const CannerySimKernel* Resolve(const char* op, const std::vector<KernelArgument>& arguments) {
  if (resolver == nullptr)
    throw std::logic_error("only cannery's launcher can compile kernels for the virtual NPU");
  std::vector<int32_t> types;
  for (const KernelArgument& argument : arguments) {
    types.push_back(argument.tensor ? argument.tensor->type : ACL_DT_UNDEFINED);
  }
  Answer answer{};
  resolver(op, VirtualChip().soc, types.data(), &answer);
  if (answer.kernel == nullptr) throw std::runtime_error(answer.failure);
  return answer.kernel;
}

void RequireAllOnDevice(const std::vector<KernelArgument>& arguments, int device) {
  for (const KernelArgument& argument : arguments) {
    if (argument.tensor) RequireOnDevice(*argument.tensor, device, argument.name);
  }
}

// torch recycles memory, so an output that the kernel failed to write could still hold a right answer.
CannerySimBuffer Prepare(const KernelArgument& argument) {
  if (!argument.tensor) return {nullptr, 0};
  const aclTensor& tensor = *argument.tensor;
  if (argument.start != KernelArgument::kAsGiven && tensor.bytes > 0) {
    std::memset(tensor.data, argument.start == KernelArgument::kZeroed ? 0 : kPoison, tensor.bytes);
  }
  return {tensor.data, tensor.bytes};
}

}  // namespace

void KernelArguments::Input(const InputRole& role, Tensor& tensor) {
  Add(role.name, inputs_[role.index], KernelArgument::kAsGiven, tensor);
}

void KernelArguments::Output(const OutputRole& role, Tensor& tensor) {
  const aclTensor* handle = outputs_[role.index];
  if (handle == nullptr || handle->strides != ContiguousStrides(handle->shape)) {
    throw Error(ACLNN_ERR_PARAM_INVALID, std::string(role.name) + " must be a contiguous tensor");
  }
  Add(role.name, handle, role.zeroed ? KernelArgument::kZeroed : KernelArgument::kPoisoned, tensor);
}

void KernelArguments::Add(const char* name, const aclTensor* handle, KernelArgument::Start start,
                          Tensor& tensor) {
  list.push_back({name, handle == nullptr ? std::nullopt : std::optional(*handle), start});
  if (handle == nullptr) return;
  tensor.type = static_cast<DType>(handle->type);
  tensor.SetShape(handle->shape);
  tensor.strides = handle->strides;
}

host::LaunchPlan PlanLaunch(const char* op_type, const std::vector<KernelArgument>& arguments,
                            const aclnn::Attributes& attributes) {
  host::Request request{op_type, VirtualChip().soc, {}, {}, {}};
  for (const auto& [name, tensor, start] : arguments) {
    auto& list = (start == KernelArgument::kAsGiven ? request.inputs : request.outputs).emplace_back();
    if (tensor) list.push_back({tensor->type, tensor->shape, tensor->strides});
  }
  for (const aclnn::Attribute& attribute : attributes) {
    std::visit([&](const auto& value) { request.attributes.emplace_back(value); }, attribute);
  }
  Dl_info simulator;
  dladdr(reinterpret_cast<void*>(cannery_sim_error), &simulator);
  const auto library = std::filesystem::path(simulator.dli_fname).replace_filename("libcannery_host.so");
  try {
    return host::OpLibrary::Open(library).Plan(request);
  } catch (const host::Refusal& refusal) {
    throw Error(ACLNN_ERR_INNER_TILING_ERROR, refusal.what());
  }
}

aclOpExecutor* MakeExecutor(const char* op, const std::vector<KernelArgument>& arguments,
                            const host::LaunchPlan& plan) {
  const int device = CurrentDevice();
  RequireAllOnDevice(arguments, device);
  const CannerySimKernel* kernel = Resolve(op, arguments);
  CannerySimOptions options{};
  options.soc = VirtualChip().soc;
  options.blocks = plan.blocks;
  options.tiling_key = plan.tiling_key;

  const auto run = [=, tiling = plan.tiling,
                    workspace_bytes = plan.workspace_bytes](void* workspace) mutable {
    RequireAllOnDevice(arguments, device);
    std::vector<CannerySimBuffer> buffers;
    for (const KernelArgument& argument : arguments) buffers.push_back(Prepare(argument));
    if (workspace_bytes > 0) std::memset(workspace, kPoison, workspace_bytes);
    buffers.push_back({workspace, workspace_bytes});
    buffers.push_back({tiling.data(), tiling.size()});
    CannerySimDuration duration{};
    if (cannery_sim_launch(kernel, buffers.data(), buffers.size(), &options, &duration) != CANNERY_SIM_OK) {
      throw Error(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, cannery_sim_error());
    }
    return Milliseconds(std::chrono::duration<double>(duration.seconds));
  };
  return new aclOpExecutor{plan.workspace_bytes, run};
}

extern "C" void cannery_set_kernel_resolver(Resolver function) { resolver = function; }

}  // namespace cannery::npu
