#include "framework/aclnn/aclnn_call.h"

#include <dlfcn.h>

#include <map>
#include <stdexcept>

namespace cannery::aclnn {
namespace {

using SecondPhase = aclnnStatus(void* workspace, uint64_t bytes, aclOpExecutor* executor, aclrtStream stream);

struct Phases {
  void* first;
  SecondPhase* second;
};

struct Library {
  decltype(&aclCreateTensor) create_tensor;
  decltype(&aclDestroyTensor) destroy_tensor;
  const char* (*recent_error)();
  std::map<const Operator*, Phases> phases;
};

// Never destroyed: torch_npu's queue may still launch while the process exits.
Library& library = *new Library{};

void* Open(const char* path) {
  void* handle = dlopen(path, RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

template <typename Function>
Function* Find(void* handle, const std::string& name) {
  void* address = dlsym(handle, name.c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

std::string Failure(const Operator& op, const std::string& function, const std::string& outcome) {
  const char* reason = library.recent_error();
  return op.name + ": " + (reason ? reason : "no reason given") + " (" + function + " returned " + outcome +
         ")";
}

const aclTensor* CreateTensor(const Operator& op, const Operand& operand) {
  const Tensor& view = operand.view;
  if (!view.present) return nullptr;
  const aclTensor* tensor = library.create_tensor(
      view.shape.data(), view.shape.size(), static_cast<aclDataType>(view.type), view.strides.data(),
      operand.offset, ACL_FORMAT_ND, &operand.stored_elements, 1, view.data);
  if (tensor == nullptr) throw std::runtime_error(Failure(op, "aclCreateTensor", "null"));
  return tensor;
}

}  // namespace

const char* cannery_open_operator_library(const char* path) {
  static std::string failure;
  try {
    void* tensors = Open("libnnopbase.so");
    library.create_tensor = Find<decltype(aclCreateTensor)>(tensors, "aclCreateTensor");
    library.destroy_tensor = Find<decltype(aclDestroyTensor)>(tensors, "aclDestroyTensor");
    library.recent_error = Find<const char*()>(Open("libascendcl.so"), "aclGetRecentErrMsg");
    void* operators = Open(path);
    for (const Operator& op : Operators()) {
      library.phases[&op] = {Find<void>(operators, op.function + "GetWorkspaceSize"),
                             Find<SecondPhase>(operators, op.function)};
    }
    return nullptr;
  } catch (const std::runtime_error& error) {
    failure = error.what();
    return failure.c_str();
  }
}

Launch::Launch(const Operator& op, const std::vector<Operand>& operands, Attributes attributes)
    : op_(op), attributes_(std::move(attributes)) {
  for (const Operand& operand : operands)
    tensors_.emplace_back(CreateTensor(op, operand), library.destroy_tensor);
  const aclnnStatus status =
      op.call_first_phase(library.phases.at(&op).first, tensors_, attributes_, &workspace_bytes_, &executor_);
  if (status == 0) return;
  const std::string message = Failure(op, op.function + "GetWorkspaceSize", std::to_string(status));
  if (status == ACLNN_ERR_PARAM_INVALID || status == ACLNN_ERR_INNER_TILING_ERROR)
    throw std::invalid_argument(message);
  throw std::runtime_error(message);
}

void Launch::Start(void* workspace, aclrtStream stream) {
  const aclnnStatus status = library.phases.at(&op_).second(workspace, workspace_bytes_, executor_, stream);
  if (status != 0) throw std::runtime_error(Failure(op_, op_.function, std::to_string(status)));
  tensors_.clear();
}

}  // namespace cannery::aclnn
