// Does what CANN does before a launch: checks a call against its OpDef, then runs inference and tiling.
// It knows no operator. They come from libraries of host code, compiled against the headers in include/.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)

namespace cannery::host {

struct Registry;

// A call that the operator does not take, with the reason.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct TensorInfo {
  int32_t type = 0;  // A ge::DataType, which is also the aclDataType.
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // In elements. If empty, tiling is told none.
  const void* data = nullptr;    // Host code sees it only for an input that the operator marks ValueDepend.
};

// For each of the OpDef's parameters: no tensor if it is absent, one, or those of a dynamic list.
using Tensors = std::vector<std::vector<TensorInfo>>;

// std::monostate stands for the OpDef's default.
using Attribute = std::variant<std::monostate, bool, int64_t, double, std::string, std::vector<bool>,
                               std::vector<int64_t>, std::vector<double>, std::vector<std::vector<int64_t>>>;

struct Request {
  std::string op_type, soc;
  Tensors inputs, outputs;
  std::vector<Attribute> attributes;  // In the OpDef's order.
  bool checks_outputs = true;         // Whether the outputs must be those that inference gives.
  uint32_t cores = 0;                 // How many vector cores tiling is told of. 0 means all of the chip's.
};

struct LaunchPlan {
  std::vector<char> tiling;
  uint32_t blocks = 0;
  uint64_t tiling_key = 0;
  // What the kernel gets. CANN keeps the front of the workspace that tiling asks for to itself.
  size_t workspace_bytes = 0;
  std::vector<std::optional<double>> initial_values;  // For each output, what CANN fills it with first.
  // The kernel's element type and format for each input and then each output, absent ones included.
  std::vector<int32_t> types, formats;
};

struct ParameterInfo {
  std::string name;
  bool optional = false, is_list = false, kernel_writes_shape = false;
};

struct AttributeInfo {
  std::string name;
  std::string kind;  // The OpAttrDef call that declares it, such as "ListInt".
  bool required = true;
};

struct Signature {
  std::vector<ParameterInfo> inputs, outputs;
  std::vector<AttributeInfo> attributes;
  std::map<std::string, std::map<std::string, std::string>> chips;  // Each chip's ExtendCfgInfo.
  bool launches_empty = false;  // Whether the kernel runs even if every output is empty.
};

// Its methods throw Refusal, and are as safe from threads as the operator's own host code.
class OpLibrary {
 public:
  // Loads the library once; it stays loaded. Throws std::runtime_error if it cannot be.
  static const OpLibrary& Open(const std::string& path);

  std::vector<std::string> OpTypes() const;
  Signature Definition(const std::string& op_type) const;
  // The outputs' types and shapes. Of the request's outputs, only the number in each list is read.
  Tensors Infer(const Request& request) const;
  LaunchPlan Plan(const Request& request) const;

  const Registry& registry() const { return *registry_; }

 private:
  const Registry* registry_ = nullptr;
};

}  // namespace cannery::host

#pragma GCC visibility pop
