// The rotated box as a kind of shape, and its overlap as a formula. The pair engines of the NPU
// (op_kernel/boxes) and of the CPU (framework/cpu/box) take any shape and formula with these members.
#pragma once

#include "box_overlap.h"

namespace cannery {

struct BoxShape {
  // A prepared shape is a struct whose members are all of type Value. They are its fields.
  template <class Value>
  using Prepared = Box<Value>;

  static constexpr uint32_t kMaxColumns = 7;
  static constexpr uint32_t kMaxFields = 11;

  // Whether Prepare reads this column of the input. A footprint needs neither z nor the height.
  __aicore__ inline bool Reads(uint32_t column) const {
    return !layout.has_z || layout.volume || column % 3 != 2;
  }

  // Names an array of fields. It holds only those that the layout uses, without gaps.
  template <class Field>
  __aicore__ inline Box<Field> View(const Field* fields) const {
    const Field* residue = layout.corners ? fields + kFootprintFields : fields;
    const Field* height = layout.volume ? fields + kFootprintFields + (layout.corners ? 2 : 0) : fields;
    return {{fields[0], fields[1]},
            {residue[0], residue[1]},
            {fields[2], fields[3]},
            {fields[4], fields[5]},
            fields[6],
            height[0],
            height[1]};
  }

  // The work done once per shape. Columns of zeros must give a harmless shape, because they pad the lanes.
  template <class Lanes>
  __aicore__ inline void Prepare(Lanes v, Box<typename Lanes::Value>& box,
                                 const typename Lanes::Value* columns) const {
    typename Lanes::Value with_angle[5];
    if (layout.upright) {
      for (uint32_t column = 0; column < 4; ++column) with_angle[column] = columns[column];
      with_angle[4] = v.Even();
      v.Fill(with_angle[4], 0.0f);
    }
    PrepareBox(v, box, layout.upright ? with_angle : columns, layout);
  }

  // An upright rectangle around the shape. The whole plane, up to kPlaneEdge, marks a shape that is not
  // finite and gives NaN with every other.
  template <class Lanes>
  __aicore__ inline void Bounds(const Lanes& v, Xy<typename Lanes::Value>& low,
                                Xy<typename Lanes::Value>& high,
                                const Box<typename Lanes::Value>& box) const {
    BoxBounds(v, low, high, box, layout);
  }

  // A number that rises with the shape's place along axis 0 or 1. The CPU sorts large scenes by it.
  template <class Scalar>
  __aicore__ inline Scalar Position(const Scalar* columns, int axis) const {
    return layout.corners ? columns[axis] + columns[axis + (layout.has_z ? 3 : 2)] : columns[axis];
  }

  BoxLayout layout;
};

struct OverlapFormula {
  using ShapeA = BoxShape;
  using ShapeB = BoxShape;

  // Whether the result is +0 wherever the bounds of two shapes do not meet. Only then are such pairs skipped.
  __aicore__ inline bool IsZeroApart() const { return true; }

  __aicore__ inline BoxShape a_shape() const { return {layout}; }
  __aicore__ inline BoxShape b_shape() const { return {layout}; }

  template <class Lanes, class Field>
  __aicore__ inline void operator()(const Lanes& v, typename Lanes::Value& out, const Box<Field>& a,
                                    const Box<Field>& b) const {
    BoxOverlap(v, out, a, b, layout, measure);
  }

  BoxLayout layout;
  Measure measure;
};

}  // namespace cannery
