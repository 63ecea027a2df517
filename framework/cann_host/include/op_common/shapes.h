// CANN's helpers for shapes, and its inference functions for element-wise operators.
#pragma once

#include "op_common/log.h"

namespace Ops {
namespace Base {

template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
  const int64_t axes = static_cast<int64_t>(rank), index = static_cast<int64_t>(axis);
  return axes == 0 ? index == 0 : -axes <= index && index < axes;
}

inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }

inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(ge::UNKNOWN_DIM);
}

inline bool IsUnknownShape(const gert::Shape& shape) {
  const std::vector<int64_t> sizes = shape.ToVector();
  return std::count(sizes.begin(), sizes.end(), ge::UNKNOWN_DIM) > 0;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one_element = {1};
  return shape.IsScalar() ? one_element : shape;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  std::vector<int64_t> last_first;
  for (const gert::Shape* shape : shapes) {
    const size_t rank = shape->GetDimNum();
    last_first.resize(std::max(last_first.size(), rank), 1);
    for (size_t back = 0; back < rank; ++back) {
      const int64_t size = shape->GetDim(rank - 1 - back);
      if (last_first[back] == 1) last_first[back] = size;
      OP_CHECK_IF(size != 1 && size != last_first[back],
                  OP_LOGE("", "the shapes %s do not broadcast", ToString(shapes).c_str()), return false);
    }
  }
  result->SetScalar();
  for (auto size = last_first.rbegin(); size != last_first.rend(); ++size) result->AppendDim(*size);
  return true;
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  return BroadcastShape({a, b}, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes;
  for (size_t index = 0; index < inputs; ++index) {
    shapes.push_back(context->GetInputShape(index));
    OP_CHECK_NULL_WITH_CONTEXT(context, shapes.back());
  }
  return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  OP_CHECK_NULL_WITH_CONTEXT(context, context->GetInputShape(0));
  for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
    *context->GetOutputShape(index) = *context->GetInputShape(0);
  }
  return ge::GRAPH_SUCCESS;
}

}  // namespace Base
}  // namespace Ops
