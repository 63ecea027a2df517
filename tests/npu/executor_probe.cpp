// An operator with an InitValue and two lists, whose kernel does nothing, with a caller in C.
#include <cstdio>
#include <cstring>

#include "framework/virtual_npu/custom_operator.h"
#include "framework/virtual_npu/kernel_resolver.h"
#include "framework/virtual_npu/tensor.h"
#include "register/op_def_registry.h"

namespace ops {

ge::graphStatus InferAsInput(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TileOneBlock(gert::TilingContext* context) {
  std::printf("tiling with a first list of %zu\n", context->GetAttrs()->GetListInt(0)->GetSize());
  std::fflush(stdout);
  context->SetBlockDim(1);
  context->SetNeedAtomic(true);
  return ge::GRAPH_SUCCESS;
}

struct Idle : OpDef {
  explicit Idle(const char* name) : OpDef(name) {
    Input("x").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("y").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND}).InitValue(7);
    Attr("first").ListInt();
    Attr("second").ListInt();
    SetInferShape(InferAsInput);
    AICore().SetTiling(TileOneBlock).AddConfig("ascend910b");
  }
};

OP_ADD(Idle);

}  // namespace ops

using cannery::npu::ResolvedKernel;

extern "C" {

void cannery_set_kernel_resolver(void (*)(const char*, const char*, const int32_t*, ResolvedKernel*));

// Calls the operator on the first `size` of the integers at `memory`. The lists are 1, 2, 3, cut at `split`.
__attribute__((visibility("default"))) aclnnStatus call_idle(const char* this_library,
                                                             const CannerySimKernel* kernel, void* memory,
                                                             int64_t size, int split, aclrtStream stream) {
  static ResolvedKernel resolved{};
  resolved.kernel = kernel;
  std::strcpy(resolved.op_host_library, this_library);
  std::strcpy(resolved.vendor_folder, this_library);
  cannery_set_kernel_resolver(
      [](const char*, const char*, const int32_t*, ResolvedKernel* answer) { *answer = resolved; });

  const aclTensor* tensor = aclCreateTensor(&size, 1, ACL_INT32, nullptr, 0, ACL_FORMAT_ND, &size, 1, memory);
  const std::vector<int64_t> numbers{1, 2, 3};
  const aclIntArray first{{numbers.begin(), numbers.begin() + split}};
  const aclIntArray second{{numbers.begin() + split, numbers.end()}};
  uint64_t workspace_bytes = 0;
  aclOpExecutor* executor = nullptr;
  const aclnnStatus status =
      cannery::npu::FirstPhase("Idle", {tensor}, {&first, &second}, {tensor}, &workspace_bytes, &executor);
  aclDestroyTensor(tensor);
  return status != 0 ? status : cannery::npu::SecondPhase(nullptr, 0, executor, stream);
}

}  // extern "C"
