// The half of the launcher that needs no torch, and so is built with the package: an operator's checks,
// its output shapes, and the two phases of its aclnn call.
#pragma once

#include <aclnn/acl_meta.h>

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "op_host/common/call.h"

namespace cannery::aclnn {

using Attribute = std::variant<int64_t, double, bool, std::string>;
using Attributes = std::vector<Attribute>;
using Handles = std::vector<std::unique_ptr<const aclTensor, aclnnStatus (*)(const aclTensor*)>>;

// Generated from a spec.
struct Operator {
  std::string name;
  std::string function;  // The name of the second phase.
  std::vector<InputRole> inputs;
  // Returns the outputs' types and shapes. Throws std::invalid_argument where one of the spec's checks fails.
  std::vector<Tensor> (*infer)(const std::vector<Tensor>& inputs, const Attributes& attributes);
  aclnnStatus (*call_first_phase)(void* address, const Handles& tensors, Attributes& attributes,
                                  uint64_t* workspace_bytes, aclOpExecutor** executor);
};

const std::vector<Operator>& Operators();

// Opens the operator package's libcust_opapi.so. Returns null, or why it cannot serve every operator.
extern "C" const char* cannery_open_operator_library(const char* path);

// A tensor as aclnn takes it: `view.data` is the start of its storage.
struct Operand {
  Tensor view;
  int64_t offset = 0;
  int64_t stored_elements = 0;
};

class Launch {
 public:
  // Runs the first phase. Throws std::invalid_argument if the operator refuses, else std::runtime_error.
  Launch(const Operator& op, const std::vector<Operand>& operands, Attributes attributes);

  uint64_t workspace_bytes() const { return workspace_bytes_; }

  // Runs the second phase, once, on any thread. Throws std::runtime_error.
  void Start(void* workspace, aclrtStream stream);

 private:
  const Operator& op_;
  Attributes attributes_;  // aclnn may read these and the tensors until the second phase returns.
  Handles tensors_;
  uint64_t workspace_bytes_ = 0;
  aclOpExecutor* executor_ = nullptr;
};

}  // namespace cannery::aclnn
