// The contexts of CANN's three host callbacks, each a window on one simulated graph node.
#pragma once

#include "register/graph_types.h"
#include "tiling/platform/platform_ascendc.h"

namespace cannery {
namespace host {

struct NodeTensor {
  bool present = false;
  gert::StorageShape shape;
  gert::Stride strides;
  gert::CompileTimeTensorDesc desc;
};

struct Node {
  std::vector<NodeTensor> inputs, outputs;
  gert::RuntimeAttrs attributes;
};

struct LaunchPlan {
  std::vector<char> tiling;
  uint32_t blocks = 0;
  uint64_t tiling_key = 0;
  size_t workspace_bytes = 0;
};

class NodeContext {
 public:
  explicit NodeContext(Node& node) : node_(node) {}
  const gert::RuntimeAttrs* GetAttrs() const { return &node_.attributes; }

 protected:
  template <class Field>
  const Field* InputField(size_t index, Field NodeTensor::* field) const {
    const NodeTensor& tensor = node_.inputs.at(index);
    return tensor.present ? &(tensor.*field) : nullptr;
  }

  Node& node_;
};

}  // namespace host
}  // namespace cannery

namespace gert {

class InferShapeContext : public cannery::host::NodeContext {
 public:
  using NodeContext::NodeContext;

  const Shape* GetRequiredInputShape(size_t index) const { return GetOptionalInputShape(index); }
  const Shape* GetOptionalInputShape(size_t index) const {
    const StorageShape* storage = InputField(index, &cannery::host::NodeTensor::shape);
    return storage != nullptr ? &storage->shape : nullptr;
  }
  Shape* GetOutputShape(size_t index) { return &node_.outputs.at(index).shape.shape; }
};

class InferDataTypeContext : public cannery::host::NodeContext {
 public:
  using NodeContext::NodeContext;

  ge::DataType GetRequiredInputDataType(size_t index) const { return node_.inputs.at(index).desc.type; }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    return node_.outputs.at(index).desc.type = type, ge::GRAPH_SUCCESS;
  }
};

class TilingContext : public cannery::host::NodeContext {
  using NodeTensor = cannery::host::NodeTensor;

 public:
  TilingContext(cannery::host::Node& node, fe::PlatFormInfos& platform, cannery::host::LaunchPlan& plan)
      : NodeContext(node), platform_(platform), plan_(plan) {}

  const StorageShape* GetRequiredInputShape(size_t index) const { return GetOptionalInputShape(index); }
  const StorageShape* GetOptionalInputShape(size_t index) const {
    return InputField(index, &NodeTensor::shape);
  }
  const Stride* GetRequiredInputStride(size_t index) const { return GetOptionalInputStride(index); }
  const Stride* GetOptionalInputStride(size_t index) const { return InputField(index, &NodeTensor::strides); }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t index) const {
    return GetOptionalInputDesc(index);
  }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t index) const {
    return InputField(index, &NodeTensor::desc);
  }
  const StorageShape* GetOutputShape(size_t index) const { return &node_.outputs.at(index).shape; }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return &node_.outputs.at(index).desc; }
  fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }

  // CANN does not clear tiling data, so a field that tiling forgets holds poison.
  template <class T>
  T* GetTilingData() {
    plan_.tiling.assign(sizeof(T), '\xff');
    return reinterpret_cast<T*>(plan_.tiling.data());
  }
  size_t* GetWorkspaceSizes(size_t count) { return count == 1 ? &plan_.workspace_bytes : nullptr; }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return plan_.blocks = blocks, ge::GRAPH_SUCCESS; }
  ge::graphStatus SetTilingKey(uint64_t key) { return plan_.tiling_key = key, ge::GRAPH_SUCCESS; }
  ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }

 private:
  fe::PlatFormInfos& platform_;
  cannery::host::LaunchPlan& plan_;
};

}  // namespace gert
