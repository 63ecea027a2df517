// Describes where the gradient of an overlap call's result lies, for tiling and the CPU backend.
#pragma once

#include "../../op_kernel/boxes/grad_out_view.h"
#include "../common/walk.h"

namespace cannery {

inline GradOutView ViewOfGradOut(const Tensor& grad, bool aligned) {
  GradOutView view = GradOutView();
  Tensor walked = grad;
  if (!aligned) walked.shape = Slice(grad.shape, 0, -2);
  if (Numel(walked.shape) == 0) return view;
  const Walk walk = WalkOver({&walked});
  std::copy_n(walk.shape, kWalkAxes, view.batch_shape);
  std::copy_n(walk.operands[0].strides, kWalkAxes, view.batch_strides);
  if (aligned) {
    view.columns = view.batch_shape[kColumnAxis];
    view.column_stride = view.batch_strides[kColumnAxis];
    view.batch_shape[kColumnAxis] = 1;
  } else {
    // The stride of an axis of size 1 means nothing.
    view.columns = At(grad.shape, -1);
    view.column_stride = view.columns > 1 ? At(grad.strides, -1) : 1;
    view.row_stride = At(grad.shape, -2) > 1 ? At(grad.strides, -2) : view.columns * view.column_stride;
  }
  return view;
}

}  // namespace cannery
