// What a library of operators registers while it loads. The planner finds it through one exported function.
#pragma once

#include "cann/op_def.h"

namespace cannery {
namespace host {

// The callbacks that IMPL_OP registers apart from the OpDef.
struct Callbacks {
  InferShapeFunction infer_shape = nullptr;
  InferTypeFunction infer_type = nullptr;
  TilingFunction tile = nullptr;
  std::shared_ptr<void> (*make_compile_info)() = nullptr;
  std::function<ge::graphStatus(gert::TilingParseContext*)> parse;
  std::set<int32_t> inputs_read, shapes_written;
};

// A struct of BEGIN_TILING_DATA_DEF, from which the kernel's is made.
struct StructLayout {
  struct Field {
    std::string type, name;
    size_t offset, bytes;
    size_t length;                         // 0 unless it is an array.
    std::shared_ptr<StructLayout> nested;  // Null unless it is a struct.
  };

  std::string name;
  std::vector<Field> fields;
  size_t bytes = 0;
};

struct Registry {
  std::map<std::string, ops::OpDef (*)(const char*)> definitions;
  std::map<std::string, std::map<std::string, ops::OpAICoreConfig (*)()>> configs;  // By type and chip.
  std::map<std::string, Callbacks> callbacks;
  std::map<std::string, StructLayout (*)()> tiling_structs;  // By "OpType" or "OpType_<tiling key>".
  RunningCall& (*running_call)() = ThisCall;
};

// Hidden, so that each library of operators has its own.
__attribute__((visibility("hidden"))) inline Registry& ThisLibrary() {
  static Registry registry;
  return registry;
}

}  // namespace host
}  // namespace cannery

// Raise the number whenever a struct of these headers changes, so that older libraries are refused.
#define CANNERY_REGISTRY_SYMBOL cannery_op_registry_1

extern "C"
    __attribute__((used,
                   visibility("default"))) inline const cannery::host::Registry* CANNERY_REGISTRY_SYMBOL() {
  return &cannery::host::ThisLibrary();
}

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
  using Self = OpImplRegisterV2;

 public:
  using InferShapeKernelFunc = cannery::host::InferShapeFunction;
  using InferShapeRangeKernelFunc = cannery::host::InferRangeFunction;
  using InferDataTypeKernelFunc = cannery::host::InferTypeFunction;
  using TilingKernelFunc = cannery::host::TilingFunction;

  explicit OpImplRegisterV2(const char* op_type) : to_(cannery::host::ThisLibrary().callbacks[op_type]) {}

  Self& InferShape(InferShapeKernelFunc function) { return to_.infer_shape = function, *this; }
  Self& InferShapeRange(InferShapeRangeKernelFunc) { return *this; }
  Self& InferDataType(InferDataTypeKernelFunc function) { return to_.infer_type = function, *this; }
  Self& InferOutDataTypeSameWithFirstInput() {
    return InferDataType([](InferDataTypeContext* context) -> ge::graphStatus {
      for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
        context->SetOutputDataType(index, context->GetInputDataType(0));
      }
      return ge::GRAPH_SUCCESS;
    });
  }
  Self& Tiling(TilingKernelFunc function, size_t = 0) { return to_.tile = function, *this; }
  template <class CompileInfo>
  Self& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    return Parse<CompileInfo>(function);
  }
  template <class CompileInfo>
  Self& TilingParse(ge::graphStatus (*function)(KernelContext*)) {
    return Parse<CompileInfo>(function);
  }
  Self& InputsDataDependency(std::initializer_list<int32_t> inputs) {
    return to_.inputs_read.insert(inputs), *this;
  }
  Self& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                   std::initializer_list<TilingPlacement> = {}) {
    return InputsDataDependency(inputs);
  }
  Self& HostInputs(std::initializer_list<int32_t> inputs) { return InputsDataDependency(inputs); }
  Self& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs) {
    return to_.shapes_written.insert(outputs), *this;
  }
  Self& NullableOutputs(std::initializer_list<int32_t>) { return *this; }
  CANNERY_IGNORED(Self, GenSimplifiedKey)
  CANNERY_IGNORED(Self, PrivateAttr)

 private:
  template <class CompileInfo, class Function>
  Self& Parse(Function function) {
    to_.make_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
    return to_.parse = function, *this;
  }

  cannery::host::Callbacks& to_;
};

}  // namespace gert

#define CANNERY_JOIN_NOW(a, b) a##b
#define CANNERY_JOIN(a, b) CANNERY_JOIN_NOW(a, b)
#define CANNERY_AT_LOAD __attribute__((unused)) static auto CANNERY_JOIN(cannery_registered_, __COUNTER__)

#define CANNERY_OP_ADD(OpType, ...)                                     \
  CANNERY_AT_LOAD = cannery::host::ThisLibrary().definitions[#OpType] = \
      [](const char* op_type) -> ops::OpDef { return OpType(op_type); }
#define OP_ADD(...) CANNERY_OP_ADD(__VA_ARGS__, 0)
#define REGISTER_OP_AICORE_CONFIG(OpType, soc, function) \
  CANNERY_AT_LOAD = cannery::host::ThisLibrary().configs[#OpType][#soc] = (function)
#define IMPL_OP(OpType) CANNERY_AT_LOAD = gert::OpImplRegisterV2(#OpType)
#define IMPL_OP_INFERSHAPE(OpType) CANNERY_AT_LOAD = gert::OpImplRegisterV2(#OpType)
#define IMPL_OP_OPTILING(OpType) CANNERY_AT_LOAD = gert::OpImplRegisterV2(#OpType)
#define DEVICE_IMPL_OP_OPTILING(OpType) CANNERY_AT_LOAD = gert::OpImplRegisterV2(#OpType)
