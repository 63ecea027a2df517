// One operator on one chip, put together from all that its library registered.
#pragma once

#include "cann/registry.h"
#include "planner.h"

namespace cannery::host {

// An element type and a format for each input and then each output.
struct TypeRow {
  size_t index = 0;
  std::vector<int32_t> types, formats;
};

class Operator {
 public:
  // Without a `soc`, the tensors are those of the OpDef itself.
  Operator(const Registry& registry, const std::string& op_type, const std::string& soc = "");

  // The kernel that takes these tensors. Outputs count only if `with_outputs`.
  TypeRow FindRow(const Request& request, bool with_outputs) const;
  // Checks the request's inputs and attributes, and describes it as CANN would.
  gert::ComputeNodeInfo MakeNode(const Request& request, const TypeRow& row) const;
  void CheckCounts(const Request& request) const;

  ops::OpDef definition;
  Callbacks callbacks;

 private:
  std::optional<TypeRow> FitRow(size_t index, const Request& request, bool with_outputs) const;
  gert::RuntimeAttrs EncodeAttributes(const Request& request) const;
};

std::string Show(const std::vector<int64_t>& shape);

}  // namespace cannery::host
