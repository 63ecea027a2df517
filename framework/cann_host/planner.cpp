#include "planner.h"

#include <dlfcn.h>

#include "chip.h"
#include "operator.h"

#define CANNERY_QUOTE_NOW(name) #name
#define CANNERY_QUOTE(name) CANNERY_QUOTE_NOW(name)

namespace cannery::host {
namespace {

// Calls the operator's own code, and turns each way in which it can fail into a Refusal.
class Caller {
 public:
  Caller(const Registry& registry, const Request& request)
      : platform(DescribeChip(request.soc, request.cores)),
        call_(registry.running_call()),
        op_type_(request.op_type) {
    call_.platform = &platform;
  }
  ~Caller() { call_ = RunningCall(); }

  template <class Function, class Context>
  void Run(const char* step, const Function& function, Context& context) {
    std::jmp_buf escape;
    call_.errors.clear();
    call_.escape = &escape;
    try {
      if (setjmp(escape) == 0) {
        if (function(&context) == ge::GRAPH_SUCCESS) return;
      }
    } catch (const std::exception& error) {
      throw Refusal(Name(step) + " threw: " + error.what());
    } catch (...) {
      throw Refusal(Name(step) + " threw an exception");
    }
    throw Refusal(call_.errors.empty() ? Name(step) + " failed" : call_.errors);
  }

  fe::PlatFormInfos platform;

 private:
  std::string Name(const char* step) const { return std::string("the ") + step + " of " + op_type_; }

  RunningCall& call_;
  const std::string& op_type_;
};

// An operator without shape inference may name, with Follow, an input whose shape the output has.
const gert::Tensor& Followed(const Operator& op, const ops::OpParamDef& output,
                             const gert::ComputeNodeInfo& node, size_t element) {
  for (size_t input = 0; input < op.definition.inputs.size(); ++input) {
    const gert::Tensor* tensor = node.inputs.Of(input, element);
    if (op.definition.inputs[input].name == output.shape_from && tensor != nullptr) return *tensor;
  }
  throw Refusal(node.op_type + " has no shape inference, so its outputs must be given");
}

Tensors InferOutputs(const Operator& op, Request request, Caller& caller) {
  const TypeRow row = op.FindRow(request, false);
  for (size_t output = 0; output < request.outputs.size(); ++output) {
    for (TensorInfo& tensor : request.outputs[output]) {
      tensor = TensorInfo{row.types[request.inputs.size() + output], {}, {}};
    }
  }
  gert::ComputeNodeInfo node = op.MakeNode(request, row);
  gert::InferDataTypeContext types(node);
  gert::InferShapeContext shapes(node);
  if (op.callbacks.infer_type != nullptr) caller.Run("type inference", op.callbacks.infer_type, types);
  if (op.callbacks.infer_shape != nullptr) caller.Run("shape inference", op.callbacks.infer_shape, shapes);

  for (size_t output = 0; output < request.outputs.size(); ++output) {
    for (size_t element = 0; element < request.outputs[output].size(); ++element) {
      const gert::Tensor& inferred = *node.outputs.Of(output, element);
      const gert::Tensor& shaped = op.callbacks.infer_shape != nullptr
                                       ? inferred
                                       : Followed(op, op.definition.outputs[output], node, element);
      request.outputs[output][element] = {inferred.GetDataType(), shaped.GetOriginShape().ToVector(), {}};
    }
  }
  return request.outputs;
}

// The outputs that the caller allocated must be those that a graph compiler would infer.
void CheckOutputs(const Operator& op, const Tensors& given, const Tensors& inferred) {
  for (size_t output = 0; output < given.size(); ++output) {
    for (size_t element = 0; element < given[output].size(); ++element) {
      const TensorInfo &tensor = given[output][element], &wanted = inferred[output][element];
      if (tensor.shape == wanted.shape && tensor.type == wanted.type) continue;
      throw Refusal(op.definition.outputs[output].name + " must be " + FactsOf(wanted.type).name +
                    " of shape " + Show(wanted.shape));
    }
  }
}

LaunchPlan ReadPlan(const Operator& op, const TypeRow& row, gert::TilingContext& context) {
  const std::string tiling_of = std::string("the tiling of ") + context.GetNodeType();
  const gert::TilingData& data = *context.GetRawTilingData();
  if (context.GetBlockDim() == 0) throw Refusal(tiling_of + " set no blocks");
  if (data.GetDataSize() > data.GetCapacity())
    throw Refusal(tiling_of + " set more data than there is room for");

  LaunchPlan plan;
  const char* bytes = static_cast<const char*>(data.GetData());
  plan.tiling.assign(bytes, bytes + data.GetDataSize());
  plan.blocks = context.GetBlockDim();
  plan.tiling_key = context.GetTilingKey();
  const size_t asked = context.GetWorkspaceNum() > 0 ? *context.GetWorkspaceSizes(1) : 0;
  const size_t kept = platform_ascendc::PlatformAscendC(context.GetPlatformInfo()).GetLibApiWorkSpaceSize();
  plan.workspace_bytes = asked - std::min(asked, kept);
  for (const ops::OpParamDef& output : op.definition.outputs) {
    const std::vector<ops::ScalarVar>& values = output.initial_values;
    plan.initial_values.emplace_back();
    // InitValue takes effect only together with SetNeedAtomic.
    if (values.empty() || !context.NeedAtomic()) continue;
    plan.initial_values.back() = values[std::min(row.index, values.size() - 1)].value;
  }
  plan.types = row.types;
  plan.formats = row.formats;
  return plan;
}

std::vector<ParameterInfo> Summarise(const std::deque<ops::OpParamDef>& params) {
  std::vector<ParameterInfo> infos;
  for (const ops::OpParamDef& param : params) {
    infos.push_back(
        {param.name, param.option == ops::OPTIONAL, param.option == ops::DYNAMIC, param.kernel_writes_shape});
  }
  return infos;
}

}  // namespace

const OpLibrary& OpLibrary::Open(const std::string& path) {
  static std::mutex mutex;
  static auto& libraries = *new std::map<std::string, OpLibrary>();  // Other threads may plan during exit.
  const std::lock_guard<std::mutex> lock(mutex);
  if (libraries.count(path)) return libraries[path];

  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  void* entry = dlsym(handle, CANNERY_QUOTE(CANNERY_REGISTRY_SYMBOL));
  if (entry == nullptr)
    throw std::runtime_error(path + " was not built with this version of cannery; rebuild it");
  OpLibrary& library = libraries[path];
  library.registry_ = reinterpret_cast<const Registry* (*)()>(entry)();
  return library;
}

std::vector<std::string> OpLibrary::OpTypes() const {
  std::vector<std::string> op_types;
  for (const auto& definition : registry_->definitions) op_types.push_back(definition.first);
  return op_types;
}

Signature OpLibrary::Definition(const std::string& op_type) const {
  const ops::OpDef definition = Operator(*registry_, op_type).definition;
  Signature signature;
  signature.inputs = Summarise(definition.inputs);
  signature.outputs = Summarise(definition.outputs);
  for (const ops::OpAttrDef& attribute : definition.attributes) {
    signature.attributes.push_back({attribute.name, attribute.kind, attribute.required});
  }
  for (const auto& [soc, config] : definition.core.chips) signature.chips[soc] = config.settings;
  signature.launches_empty = definition.core.launches_empty;
  return signature;
}

Tensors OpLibrary::Infer(const Request& request) const {
  const Operator op(*registry_, request.op_type, request.soc);
  op.CheckCounts(request);
  Caller caller(*registry_, request);
  return InferOutputs(op, request, caller);
}

LaunchPlan OpLibrary::Plan(const Request& request) const {
  const Operator op(*registry_, request.op_type, request.soc);
  op.CheckCounts(request);
  Caller caller(*registry_, request);
  if (request.checks_outputs) CheckOutputs(op, request.outputs, InferOutputs(op, request, caller));
  if (op.callbacks.tile == nullptr) throw Refusal("no tiling function is registered for " + request.op_type);

  const TypeRow row = op.FindRow(request, true);
  gert::ComputeNodeInfo node = op.MakeNode(request, row);
  std::shared_ptr<void> compile_info;
  if (op.callbacks.parse) {
    compile_info = op.callbacks.make_compile_info();
    gert::TilingParseContext parsing(node, caller.platform, compile_info.get());
    caller.Run("TilingParse", op.callbacks.parse, parsing);
  }
  gert::TilingContext context(node, caller.platform, compile_info.get());
  caller.Run("tiling", op.callbacks.tile, context);
  return ReadPlan(op, row, context);
}

}  // namespace cannery::host
