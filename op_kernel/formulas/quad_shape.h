// The quadrilateral as a kind of shape, and its overlap as a formula. box_shape.h explains the members.
#pragma once

#include "quad_overlap.h"

namespace cannery {

struct QuadShape {
  template <class Value>
  using Prepared = Quad<Value>;

  static constexpr uint32_t kMaxColumns = kQuadColumns;
  static constexpr uint32_t kMaxFields = kQuadFields;

  __aicore__ inline bool Reads(uint32_t /*column*/) const { return true; }

  template <class Field>
  __aicore__ inline Quad<Field> View(const Field* fields) const {
    return {{{fields[0], fields[1]}, {fields[2], fields[3]}, {fields[4], fields[5]}, {fields[6], fields[7]}},
            {fields[8], fields[9]},
            fields[10]};
  }

  template <class Lanes>
  __aicore__ inline void Prepare(const Lanes& v, Quad<typename Lanes::Value>& quad,
                                 const typename Lanes::Value* columns) const {
    PrepareQuad(v, quad, columns);
  }

  template <class Lanes>
  __aicore__ inline void Bounds(const Lanes& v, Xy<typename Lanes::Value>& low,
                                Xy<typename Lanes::Value>& high,
                                const Quad<typename Lanes::Value>& quad) const {
    QuadBounds(v, low, high, quad);
  }

  template <class Scalar>
  __aicore__ inline Scalar Position(const Scalar* columns, int axis) const {
    return columns[axis] + columns[axis + 4];
  }
};

struct QuadOverlapFormula {
  using ShapeA = QuadShape;
  using ShapeB = QuadShape;

  __aicore__ inline bool IsZeroApart() const { return true; }

  __aicore__ inline QuadShape a_shape() const { return {}; }
  __aicore__ inline QuadShape b_shape() const { return {}; }

  template <class Lanes, class Field>
  __aicore__ inline void operator()(const Lanes& v, typename Lanes::Value& out, const Quad<Field>& a,
                                    const Quad<Field>& b) const {
    QuadOverlap(v, out, a, b, measure);
  }

  BoxLayout layout;  // Unused. It lets one piece of code build either this or an OverlapFormula.
  Measure measure;
};

}  // namespace cannery
