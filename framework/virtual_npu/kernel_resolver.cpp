#include "kernel_resolver.h"

#include <csignal>

#include "device.h"
#include "error.h"
#include "executor.h"

namespace cannery::npu {
namespace {

using Resolver = void (*)(const char* op_type, const char* soc, const int32_t* types, ResolvedKernel* answer);

Resolver resolver = nullptr;

}  // namespace

ResolvedKernel ResolveKernel(const char* op_type, const std::vector<int32_t>& types) {
  if (resolver == nullptr)
    throw std::logic_error("only cannery's launcher can compile kernels for the virtual NPU");
  ResolvedKernel answer{};
  resolver(op_type, VirtualChip().soc, types.data(), &answer);
  // A callback cannot raise, so Python gets the signal again.
  if (answer.was_interrupted) std::raise(SIGINT);
  if (answer.kernel == nullptr) throw std::runtime_error(answer.failure);
  if (!FoundPackage(answer.vendor_folder)) {
    throw Error(ACLNN_ERR_PARAM_NULLPTR, std::string("The package of ") + op_type + " is not installed");
  }
  return answer;
}

extern "C" void cannery_set_kernel_resolver(Resolver function) { resolver = function; }

}  // namespace cannery::npu
