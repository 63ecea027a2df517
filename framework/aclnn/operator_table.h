// What the launcher knows of a package's operators. Each package generates its table from its specs, as a
// library that links to nothing.
#pragma once

#include <aclnn/acl_meta.h>

#include <string>
#include <variant>
#include <vector>

#include "op_host/common/call.h"

namespace cannery::aclnn {

// Rises whenever a change makes tables that are already compiled unusable.
constexpr int kTableVersion = 2;

using Attribute = std::variant<int64_t, double, bool, std::string, std::vector<int64_t>, std::vector<double>>;
using Attributes = std::vector<Attribute>;

// Whatever a first phase can take.
using Argument = std::variant<const aclTensor*, int64_t, double, bool, char*, const aclIntArray*,
                              const aclFloatArray*, uint64_t*, aclOpExecutor**>;

struct Operator {
  std::string name;
  std::string overload;  // The name within the package's torch library.
  std::string function;  // The name of the second phase.
  std::vector<InputRole> inputs;
  std::vector<OutputRole> outputs;
  // Returns the outputs' types and shapes. Throws std::invalid_argument where one of the spec's checks fails.
  std::vector<Tensor> (*infer)(const std::vector<Tensor>& inputs, const Attributes& attributes);
  aclnnStatus (*call_first_phase)(void* address, const std::vector<Argument>& arguments);
};

// The library's one function. It returns null unless `version` is the one that it was compiled with.
extern "C" __attribute__((visibility("default"))) const std::vector<Operator>* cannery_operator_table(
    int version);

}  // namespace cannery::aclnn
