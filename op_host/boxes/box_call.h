// Reads the sizes and attributes that the box operators share, for their tiling and their CPU paths.
#pragma once

#include "../../op_kernel/formulas/box_layout.h"
#include "../../op_kernel/formulas/box_rates.h"
#include "../common/tensor.h"

namespace cannery {

inline int64_t BatchesOf(const Tensor& boxes) { return Numel(Slice(boxes.shape, 0, -2)); }
inline int64_t BoxesPerBatch(const Tensor& boxes) { return At(boxes.shape, -2); }
inline int ColumnsOf(const BoxLayout& layout) { return layout.has_z ? 7 : 5; }
inline int RatesOf(const BoxLayout& layout) { return layout.volume ? kVolumeRates : kFootprintRates; }

// For calls on footprints, with the attributes box_format, clockwise and degrees.
template <class Call>
BoxLayout FootprintLayout(const Call& call) {
  using Format = decltype(call.box_format);
  BoxLayout layout = {};
  layout.corners = call.box_format == Format::kXyxyr || call.box_format == Format::kXyzxyzr;
  layout.has_z = call.box_format == Format::kXyzxyzr || call.box_format == Format::kXyzwhdr;
  layout.clockwise = call.clockwise;
  layout.degrees = call.degrees;
  return layout;
}

// For calls that also have the attributes volume and z_origin.
template <class Call>
BoxLayout LayoutOf(const Call& call) {
  BoxLayout layout = FootprintLayout(call);
  layout.volume = call.volume;
  layout.bottom = call.z_origin == decltype(call.z_origin)::kBottom;
  return layout;
}

template <class Mode>
Measure MeasureOf(Mode mode) {
  return mode == Mode::kIou ? Measure::kIou : mode == Mode::kIof ? Measure::kIof : Measure::kOverlap;
}

}  // namespace cannery
