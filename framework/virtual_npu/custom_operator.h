// The first phase of a cannery operator on the virtual NPU: the real tiling now, the real kernel later.
#pragma once

#include <optional>
#include <vector>

#include "device.h"
#include "error.h"
#include "framework/aclnn/arguments.h"
#include "framework/cann_host/planner.h"
#include "tensor.h"

namespace cannery::npu {

// One GM_ADDR of a kernel. An absent input has no tensor.
struct KernelArgument {
  enum Start { kAsGiven, kZeroed, kPoisoned };

  const char* name;
  std::optional<aclTensor> tensor;
  Start start;
};

class KernelArguments : public CallVisitor {
 public:
  using Handles = std::vector<const aclTensor*>;

  KernelArguments(Handles inputs, Handles outputs)
      : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  void Input(const InputRole& role, Tensor& tensor);
  void Output(const OutputRole& role, Tensor& tensor);

  std::vector<KernelArgument> list;

 private:
  void Add(const char* name, const aclTensor* handle, KernelArgument::Start start, Tensor& tensor);

  Handles inputs_, outputs_;
};

aclOpExecutor* MakeExecutor(const char* op, const std::vector<KernelArgument>& arguments,
                            const host::LaunchPlan& plan);

host::LaunchPlan PlanLaunch(const char* op_type, const std::vector<KernelArgument>& arguments,
                            const aclnn::Attributes& attributes);

template <typename Call>
aclnnStatus FirstPhase(KernelArguments arguments, const aclnn::Attributes& attributes,
                       uint64_t* workspace_bytes, aclOpExecutor** executor) {
  return StatusOf([&] {
    Call call;
    aclnn::AttributeReader reader(attributes);
    call.Visit(reader);
    call.Visit(arguments);
    const host::LaunchPlan plan = PlanLaunch(Call::OpType(), arguments.list, attributes);
    *executor = MakeExecutor(Call::Name(), arguments.list, plan);
    *workspace_bytes = plan.workspace_bytes;
  });
}

}  // namespace cannery::npu
