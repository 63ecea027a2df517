// The contexts of CANN's host callbacks, each a window on one simulated graph node.
#pragma once

#include "cann/attributes.h"
#include "cann/platform.h"
#include "cann/tensor.h"

namespace gert {

// Where the tensors of one of the OpDef's parameters stand among the node's.
struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start, count;
};

}  // namespace gert

namespace cannery {
namespace host {

// A node's inputs or outputs. An absent optional one takes no index, and a list takes several.
struct NodeTensors {
  const gert::Tensor* At(size_t index) const { return index < all.size() ? &all[index] : nullptr; }
  const gert::AnchorInstanceInfo* Span(size_t parameter) const {
    return parameter < spans.size() ? &spans[parameter] : nullptr;
  }
  const gert::Tensor* Of(size_t parameter, size_t element = 0) const {
    const gert::AnchorInstanceInfo* span = Span(parameter);
    return span != nullptr && element < span->count ? &all[span->start + element] : nullptr;
  }

  std::vector<gert::Tensor> all;
  std::vector<gert::AnchorInstanceInfo> spans;
};

}  // namespace host
}  // namespace cannery

// CANN finds an input in four ways. `expression` turns the `tensor` found into the result.
#define CANNERY_INPUT_GETTERS(Result, What, expression, absent)                                        \
  static Result What##Of(const Tensor* tensor) { return tensor != nullptr ? (expression) : (absent); } \
  Result GetInput##What(size_t index) const { return What##Of(node_.inputs.At(index)); }               \
  Result GetRequiredInput##What(size_t index) const { return What##Of(node_.inputs.Of(index)); }       \
  Result GetOptionalInput##What(size_t index) const { return What##Of(node_.inputs.Of(index)); }       \
  Result GetDynamicInput##What(size_t index, size_t element) const {                                   \
    return What##Of(node_.inputs.Of(index, element));                                                  \
  }

namespace gert {

struct ComputeNodeInfo {
  const char* GetNodeType() const { return op_type.c_str(); }
  const char* GetNodeName() const { return op_type.c_str(); }
  size_t GetInputsNum() const { return inputs.all.size(); }
  size_t GetOutputsNum() const { return outputs.all.size(); }
  size_t GetIrInputsNum() const { return inputs.spans.size(); }
  size_t GetIrOutputsNum() const { return outputs.spans.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t index) const { return inputs.Span(index); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t index) const { return outputs.Span(index); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.At(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.At(index); }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }

  // The simulator's own.
  std::string op_type;
  cannery::host::NodeTensors inputs, outputs;
  RuntimeAttrs attributes;
};

class KernelContext {};

class ExtendedKernelContext : public KernelContext {
 public:
  explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(node) {}

  CANNERY_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, tensor, nullptr)
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_.outputs.At(index); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return node_.inputs.Span(index); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const { return node_.outputs.Span(index); }
  size_t GetComputeNodeInputNum() const { return node_.GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return node_.GetOutputsNum(); }
  const RuntimeAttrs* GetAttrs() const { return node_.GetAttrs(); }
  const char* GetNodeType() const { return node_.GetNodeType(); }
  const char* GetNodeName() const { return node_.GetNodeName(); }
  const ComputeNodeInfo* GetComputeNodeInfo() const { return &node_; }

 protected:
  ComputeNodeInfo& node_;
};

struct InferShapeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;

  CANNERY_INPUT_GETTERS(const Shape*, Shape, &tensor->GetOriginShape(), nullptr)
  CANNERY_INPUT_GETTERS(const Tensor*, Tensor, tensor, nullptr)
  Shape* GetOutputShape(size_t index) {
    return index < node_.GetOutputsNum() ? &node_.outputs.all[index].GetShape().MutableShape() : nullptr;
  }
};

struct InferDataTypeContext : ExtendedKernelContext {
  using ExtendedKernelContext::ExtendedKernelContext;

  CANNERY_INPUT_GETTERS(ge::DataType, DataType, tensor->GetDataType(), ge::DT_UNDEFINED)
  ge::DataType GetOutputDataType(size_t index) const { return DataTypeOf(node_.outputs.At(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    if (index >= node_.GetOutputsNum()) return ge::GRAPH_FAILED;
    return node_.outputs.all[index].SetDataType(type), ge::GRAPH_SUCCESS;
  }
};

// Every simulated shape is known, so range inference is compiled but never called.
struct InferShapeRangeContext : ExtendedKernelContext {
  CANNERY_INPUT_GETTERS(const Range<Shape>*, ShapeRange, nullptr, nullptr)
  CANNERY_INPUT_GETTERS(const TensorRange*, TensorRange, nullptr, nullptr)
  Range<Shape>* GetOutputShapeRange(size_t) { return nullptr; }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(ComputeNodeInfo& node, fe::PlatFormInfos& platform, void* compile_info)
      : ExtendedKernelContext(node), platform_(platform), compile_info_(compile_info) {}

  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }
  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }

 private:
  fe::PlatFormInfos& platform_;
  void* compile_info_;
};

class TilingData {
 public:
  // CANN does not clear tiling data, so a field that tiling forgets holds poison.
  explicit TilingData(size_t capacity) : bytes_(capacity, '\xff') {}

  size_t GetCapacity() const { return bytes_.size(); }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return bytes_.data(); }
  const void* GetData() const { return bytes_.data(); }
  void* Expand(size_t bytes) {
    if (size_ > GetCapacity() || bytes > GetCapacity() - size_) return nullptr;
    size_ += bytes;
    return bytes_.data() + size_ - bytes;
  }
  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* place = Expand(count * sizeof(T));
    if (place == nullptr) return ge::GRAPH_FAILED;
    return std::memcpy(place, values, count * sizeof(T)), ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  std::vector<char> bytes_;
  size_t size_ = 0;
};

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(ComputeNodeInfo& node, fe::PlatFormInfos& platform, const void* compile_info)
      : ExtendedKernelContext(node), platform_(platform), compile_info_(compile_info) {}

  CANNERY_INPUT_GETTERS(const StorageShape*, Shape, &tensor->GetShape(), nullptr)
  CANNERY_INPUT_GETTERS(const Tensor*, Tensor, tensor, nullptr)
  CANNERY_INPUT_GETTERS(const Stride*, Stride, tensor->strides.GetDimNum() > 0 ? &tensor->strides : nullptr,
                        nullptr)
  // A view's offset is already in its address.
  CANNERY_INPUT_GETTERS(int64_t, Offset, 0, -1)
  bool InputIsView(size_t index) const { return IsView(node_.inputs.At(index)); }
  bool RequiredInputIsView(size_t index) const { return IsView(node_.inputs.Of(index)); }
  bool OptionalInputIsView(size_t index) const { return IsView(node_.inputs.Of(index)); }
  bool DynamicInputIsView(size_t index, size_t element) const {
    return IsView(node_.inputs.Of(index, element));
  }
  bool OutputIsView(size_t index) const { return IsView(node_.outputs.At(index)); }
  const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(node_.outputs.At(index)); }
  const Stride* GetOutputStride(size_t index) const { return StrideOf(node_.outputs.At(index)); }

  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
  const void* GetCompileInfo() const { return compile_info_; }
  template <class T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    return data_.SetDataSize(sizeof(T)), static_cast<T*>(data_.GetData());
  }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > workspaces_.size()) return nullptr;
    return workspace_count_ = count, workspaces_.data();
  }
  size_t GetWorkspaceNum() const { return workspace_count_; }

#define CANNERY_SETTING(Type, Name, field)                                           \
  ge::graphStatus Set##Name(Type value) { return field = value, ge::GRAPH_SUCCESS; } \
  Type Get##Name() const { return field; }
  CANNERY_SETTING(uint32_t, BlockDim, blocks_)
  CANNERY_SETTING(uint32_t, SimdNumBlocks, blocks_)
  CANNERY_SETTING(uint64_t, TilingKey, tiling_key_)
  CANNERY_SETTING(uint32_t, ScheduleMode, schedule_mode_)
  CANNERY_SETTING(uint32_t, LocalMemorySize, local_memory_)
  CANNERY_SETTING(uint32_t, DynUBufSize, local_memory_)
  CANNERY_SETTING(uint32_t, AicpuBlockDim, aicpu_blocks_)
  CANNERY_SETTING(int32_t, TilingCond, condition_)
#undef CANNERY_SETTING
  ge::graphStatus SetNeedAtomic(bool needed) { return clears_outputs_ = needed, ge::GRAPH_SUCCESS; }
  bool NeedAtomic() const { return clears_outputs_; }

 private:
  static bool IsView(const Tensor* tensor) { return tensor != nullptr && tensor->is_view; }

  fe::PlatFormInfos& platform_;
  const void* compile_info_;
  TilingData data_{64 * 1024};
  std::array<size_t, 16> workspaces_{};
  size_t workspace_count_ = 0;
  uint64_t tiling_key_ = 0;
  uint32_t blocks_ = 0, schedule_mode_ = 0, local_memory_ = 0, aicpu_blocks_ = 0;
  int32_t condition_ = 0;
  bool clears_outputs_ = false;
};

}  // namespace gert

#undef CANNERY_INPUT_GETTERS
