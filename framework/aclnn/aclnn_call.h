// The half of the launcher that needs no torch, and so is built with cannery: the two phases of an aclnn
// call.
#pragma once

#include <memory>

#include "framework/aclnn/operator_table.h"

namespace cannery::aclnn {

// An operator together with its two phases.
struct BoundOperator : Operator {
  void* first_phase = nullptr;
  aclnnStatus (*second_phase)(void* workspace, uint64_t bytes, aclOpExecutor* executor,
                              aclrtStream stream) = nullptr;
  std::string why_unknown;  // Opens the message if CANN does not know the operator.
};

// Pairs a package's table with its libcust_opapi.so. Throws std::runtime_error unless that serves them all.
std::vector<BoundOperator> BindOperators(const char* table_path, const char* opapi_path,
                                         const char* why_unknown);

// Whether an input that is not contiguous should reach the kernel as it lies. If not, it needs a copy.
bool ReadsInPlace(const InputRole& role, const Tensor& view);

// Makes this thread's aclnn calls keep to the stream's limit on cores. Throws std::runtime_error.
void UseStreamLimit(aclrtStream stream);

// A tensor as aclnn takes it: `view.data` is the start of its storage.
struct Operand {
  Tensor view;
  int64_t offset = 0;
  int64_t stored_elements = 0;
};

class Launch {
 public:
  // Runs the first phase. `operands` are the inputs, then the outputs. Throws std::invalid_argument if the
  // operator refuses, else std::runtime_error.
  Launch(const BoundOperator& op, const std::vector<Operand>& operands, Attributes attributes);

  uint64_t workspace_bytes() const { return workspace_bytes_; }

  // Runs the second phase, once, on any thread. Throws std::runtime_error.
  void Start(void* workspace, aclrtStream stream);

 private:
  Argument Convert(const Operand& operand);
  Argument Convert(std::string& text) { return text.data(); }
  Argument Convert(std::vector<int64_t>& values);
  Argument Convert(std::vector<double>& values);
  template <typename Number>
  Argument Convert(Number number) {
    return number;
  }

  template <typename Handle>
  const Handle* Keep(const Handle* handle, aclnnStatus (*destroy)(const Handle*), const char* creator);

  const BoundOperator& op_;
  // aclnn may read these two until the second phase returns.
  Attributes attributes_;
  std::vector<std::shared_ptr<const void>> handles_;
  uint64_t workspace_bytes_ = 0;
  aclOpExecutor* executor_ = nullptr;
};

}  // namespace cannery::aclnn
