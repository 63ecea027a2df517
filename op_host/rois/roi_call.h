#pragma once

#include "../../op_kernel/formulas/roi_options.h"
#include "../common/tensor.h"

namespace cannery {

// `maps` and `bins` are the feature maps and the result, or their gradients.
template <class Scalar, class Call>
RoiOptions<Scalar> RoiOptionsOf(const Call& call, const Tensor& maps, const Tensor& bins) {
  RoiOptions<Scalar> options = {};
  options.height = maps.shape[1];
  options.width = maps.shape[2];
  options.images =
      options.height > 0 && options.width > 0 ? maps.shape[0] : 0;  // Without pixels, no RoI is valid.
  options.rows = bins.shape[1];
  options.columns = bins.shape[2];
  options.sampling_ratio = call.sampling_ratio;
  options.spatial_scale = static_cast<Scalar>(call.spatial_scale);
  options.aligned = call.aligned;
  options.clockwise = call.clockwise;
  return options;
}

}  // namespace cannery
