// Reads the sizes and attributes that the box operators share, for their tiling and their CPU paths.
#pragma once

#include "../../op_kernel/formulas/box_grads.h"
#include "../../op_kernel/formulas/box_layout.h"
#include "../common/tensor.h"

namespace cannery {

// A tensor of shapes is [..., shapes, columns].
inline int64_t BatchesOf(const Tensor& shapes) {
  int64_t batches = 1;
  for (size_t axis = 0; axis + 2 < shapes.shape.size(); ++axis) batches *= shapes.shape[axis];
  return batches;
}
inline int64_t ShapesPerBatch(const Tensor& shapes) { return At(shapes.shape, -2); }

inline int ColumnsOf(const BoxLayout& layout) {
  return layout.quadrilateral ? kQuadColumns : layout.has_z ? 7 : layout.upright ? 4 : 5;
}
inline int GradsOf(const BoxLayout& layout) { return layout.volume ? kVolumeGrads : kFootprintGrads; }

// For calls on footprints, with the attributes box_format, clockwise and degrees.
template <class Call>
BoxLayout FootprintLayout(const Call& call) {
  using Format = decltype(call.box_format);
  BoxLayout layout = {};
  layout.upright = call.box_format == Format::kXyxy;
  layout.quadrilateral = call.box_format == Format::kXyxyxyxy;
  layout.corners = layout.upright || call.box_format == Format::kXyxyr || call.box_format == Format::kXyzxyzr;
  layout.has_z = call.box_format == Format::kXyzxyzr || call.box_format == Format::kXyzwhdr;
  layout.clockwise = call.clockwise;
  layout.degrees = call.degrees;
  return layout;
}

// For calls that also have the attribute z_origin. Boxes that have a z are volumes.
template <class Call>
BoxLayout VolumeLayout(const Call& call) {
  BoxLayout layout = FootprintLayout(call);
  layout.volume = layout.has_z;
  layout.bottom = call.z_origin == decltype(call.z_origin)::kBottom;
  return layout;
}

// For calls whose attribute `volume` chooses between the two.
template <class Call>
BoxLayout LayoutOf(const Call& call) {
  return call.volume ? VolumeLayout(call) : FootprintLayout(call);
}

template <class Mode>
Measure MeasureOf(Mode mode) {
  return mode == Mode::kIou ? Measure::kIou : mode == Mode::kIof ? Measure::kIof : Measure::kOverlap;
}

// For calls whose mode may also be giou or diou.
template <class Mode>
Measure AnyMeasureOf(Mode mode) {
  return mode == Mode::kGiou ? Measure::kGiou : mode == Mode::kDiou ? Measure::kDiou : MeasureOf(mode);
}

}  // namespace cannery
