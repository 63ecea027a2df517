#include "custom_operator.h"

#include <cstring>
#include <optional>

#include "core_limit.h"
#include "device.h"
#include "error.h"
#include "framework/cann_host/planner.h"
#include "init_value.h"
#include "interrupt.h"
#include "kernel_resolver.h"
#include "memory.h"
#include "plan_cache.h"

namespace cannery::npu {
namespace {

struct AttributeForTiling {
  template <typename Number>
  host::Attribute operator()(Number number) const {
    return number;
  }
  host::Attribute operator()(char* text) const { return std::string(text); }
  host::Attribute operator()(const aclIntArray* array) const { return NotEmpty(array->values); }
  host::Attribute operator()(const aclFloatArray* array) const {
    return NotEmpty(std::vector<double>(array->values.begin(), array->values.end()));
  }

  // CANN stores an empty list as a null pointer, and then refuses that.
  template <typename List>
  static List NotEmpty(List list) {
    if (list.empty()) throw Error(ACLNN_ERR_INNER_NULLPTR, "Failed to add an attribute: the list is empty");
    return list;
  }
};

// A CANN that passes no strides still hands the view's address to the kernel.
host::Tensors TensorsForTiling(const Tensors& tensors, bool passes_strides) {
  host::Tensors described;
  for (const aclTensor* tensor : tensors) {
    described.emplace_back();
    if (tensor)
      described.back().push_back({tensor->type, tensor->shape, passes_strides ? tensor->strides : Dims()});
  }
  return described;
}

host::LaunchPlan RunTiling(const char* op_type, const ResolvedKernel& resolved, const Tensors& inputs,
                           const std::vector<Attribute>& attributes, const Tensors& outputs) {
  host::Request request;
  request.op_type = op_type;
  request.soc = VirtualChip().soc;
  request.cores = CoresOfThread();
  request.inputs = TensorsForTiling(inputs, resolved.passes_strides);
  request.outputs = TensorsForTiling(outputs, resolved.passes_strides);
  for (const Attribute& attribute : attributes)
    request.attributes.push_back(std::visit(AttributeForTiling(), attribute));
  try {
    return CachedPlan(host::OpLibrary::Open(resolved.op_host_library), request);
  } catch (const host::Refusal& refusal) {
    throw Error(ACLNN_ERR_INNER_TILING_ERROR, refusal.what());
  }
}

// A launch that tiling has planned. A graph may run it many times.
class KernelLaunch {
 public:
  KernelLaunch(const ResolvedKernel& resolved, host::LaunchPlan plan, const host::Signature& signature,
               const Tensors& inputs, const Tensors& outputs)
      : kernel_(resolved.kernel),
        manual_sync_(resolved.manual_sync),
        stops_on_interrupt_(resolved.stops_on_interrupt),
        plan_(std::move(plan)) {
    for (size_t index = 0; index < inputs.size(); ++index)
      Add(signature.inputs[index].name, inputs[index], false);
    for (size_t index = 0; index < outputs.size(); ++index) {
      Add(signature.outputs[index].name, outputs[index], !(resolved.zeroed_outputs >> index & 1));
      if (const std::optional<double> value = plan_.initial_values[index]) {
        init_values_.emplace_back(kernel_, index, *outputs[index], *value);
      }
    }
    RequireAllOnDevice();
  }

  Milliseconds operator()(void* workspace) {
    if (stops_on_interrupt_ && Interrupted()) throw Abandoned();
    RequireAllOnDevice();
    std::vector<CannerySimBuffer> buffers;
    for (const Argument& argument : arguments_) {
      buffers.push_back({});
      if (argument.tensor) buffers.back() = {argument.tensor->data, argument.tensor->bytes};
      if (argument.poisoned) Poison(buffers.back());
    }
    buffers.push_back({workspace, plan_.workspace_bytes});
    Poison(buffers.back());
    buffers.push_back({plan_.tiling.data(), plan_.tiling.size()});
    for (const InitValue& init_value : init_values_) init_value.Fill(device_);
    return Simulate(buffers);
  }

 private:
  // One GM_ADDR of the kernel. An absent input has no tensor.
  struct Argument {
    std::string name;
    std::optional<aclTensor> tensor;
    bool poisoned;
  };

  static Error Abandoned() {
    return Error(ACL_ERROR_RT_STREAM_ABORT,
                 "Ctrl-C abandoned the launches that were pending; their results are wrong");
  }

  // torch recycles memory, so an output that the kernel failed to write could still hold a right answer.
  static void Poison(const CannerySimBuffer& buffer) {
    if (buffer.bytes > 0) std::memset(buffer.data, kPoison, buffer.bytes);
  }

  void Add(const std::string& name, const aclTensor* tensor, bool poisoned) {
    arguments_.push_back({name, tensor ? std::optional(*tensor) : std::nullopt, poisoned});
  }

  void RequireAllOnDevice() const {
    for (const Argument& argument : arguments_) {
      if (argument.tensor) RequireOnDevice(*argument.tensor, device_, argument.name);
    }
  }

  Milliseconds Simulate(const std::vector<CannerySimBuffer>& buffers) const {
    CannerySimOptions options{};
    options.soc = VirtualChip().soc;
    options.blocks = plan_.blocks;
    options.tiling_key = plan_.tiling_key;
    options.manual_sync = manual_sync_;
    if (stops_on_interrupt_) options.should_stop = [](void*) -> int { return Interrupted(); };
    CannerySimDuration duration{};
    const int status = cannery_sim_launch(kernel_, buffers.data(), buffers.size(), &options, &duration);
    if (status == CANNERY_SIM_STOPPED) throw Abandoned();
    if (status != CANNERY_SIM_OK) throw Error(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, cannery_sim_error());
    return std::chrono::duration<double>(duration.seconds);
  }

  const CannerySimKernel* kernel_;
  bool manual_sync_;
  bool stops_on_interrupt_;
  host::LaunchPlan plan_;
  int device_ = CurrentDevice();
  std::vector<Argument> arguments_;
  std::vector<InitValue> init_values_;
};

}  // namespace

aclnnStatus FirstPhase(const char* op_type, const Tensors& inputs, const std::vector<Attribute>& attributes,
                       const Tensors& outputs, uint64_t* workspace_bytes, aclOpExecutor** executor) {
  return StatusOf([&] {
    for (const aclTensor* output : outputs) {
      if (output == nullptr || output->strides != ContiguousStrides(output->shape)) {
        throw Error(ACLNN_ERR_PARAM_INVALID, "every output must be a contiguous tensor");
      }
    }
    std::vector<int32_t> types;
    for (const aclTensor* input : inputs) types.push_back(input ? input->type : ACL_DT_UNDEFINED);
    const ResolvedKernel resolved = ResolveKernel(op_type, types);
    if (resolved.stops_on_interrupt) WatchForInterrupts();
    const host::LaunchPlan plan = RunTiling(op_type, resolved, inputs, attributes, outputs);
    const host::Signature signature = host::OpLibrary::Open(resolved.op_host_library).Definition(op_type);
    *executor = new aclOpExecutor{plan.workspace_bytes,
                                  KernelLaunch(resolved, plan, signature, inputs, outputs), plan.blocks};
    *workspace_bytes = plan.workspace_bytes;
  });
}

}  // namespace cannery::npu
