// Arguments that CANN's executor cannot take, and that the launcher therefore refuses.
#pragma once

#include <stdexcept>
#include <string>

#include "op_host/common/call.h"

namespace cannery::aclnn {

// The documented limit. The executor does not check it, and silently drops the sizes of axes past the 25th.
constexpr size_t kMaxRank = 8;

// Visits a Call, and throws std::invalid_argument.
struct LimitChecker : CallVisitor {
  void Input(const InputRole& role, Tensor& tensor) const { CheckRank(role.name, tensor.shape.size()); }
  void Output(const OutputRole& role, Tensor& tensor) const { CheckRank(role.name, tensor.shape.size()); }

  using CallVisitor::Attribute;
  template <typename Item>
  void Attribute(const AttributeRole& role, std::vector<Item>& list) {
    if (list.empty()) Refuse(role.name, "must not be empty on an NPU, where aclnn takes no empty list");
  }

  void CheckRank(const char* name, size_t rank) const {
    if (rank <= kMaxRank) return;
    Refuse(name,
           "must have at most " + std::to_string(kMaxRank) + " axes on an NPU, got " + std::to_string(rank));
  }

  [[noreturn]] void Refuse(const char* name, const std::string& reason) const {
    throw std::invalid_argument(std::string(op_name) + ": " + name + " " + reason);
  }

  const char* op_name;
};

}  // namespace cannery::aclnn
