// GIoU and DIoU: the IoU, less a penalty that depends on a shape around both boxes. docs/measures.md derives
// the equations.
#pragma once

#include "box_overlap.h"

namespace cannery {

// Sizes and squared lengths count as at most this, so that a ratio of two is never NaN.
template <class Scalar>
constexpr Scalar kLargestEnclosure = kPowerOfTwo<Scalar, kLargestExponent<Scalar> - 1>;

// Two intervals on one axis, or on each of two axes.
template <class Value>
struct Intervals {
  Value excess;  // Half of b's length, less half of a's.
  Value offset;  // From a's centre to b's.
};

// How far b's interval sticks out of a's, at both ends together.
template <class Lanes, class Value>
__aicore__ inline void Overhang(Lanes& v, Value& overhang, Value& spare, const Intervals<Value>& intervals) {
  v.AddRelu(overhang, intervals.excess, intervals.offset);
  v.Also().SubRelu(spare, intervals.excess, intervals.offset);
  v.Add(overhang, overhang, spare);
}

// The heights of both boxes, and the `span` from the lower bottom to the higher top.
template <class Value>
struct JointHeight {
  Intervals<Value> z;
  Value span;
};

template <class Lanes, class Field>
__aicore__ inline void FindJointHeight(Lanes v, JointHeight<typename Lanes::Value>& height,
                                       const Box<Field>& a, const Box<Field>& b, bool z_is_bottom) {
  CentreOffsetZ(v, height.z.offset, a, b, z_is_bottom);
  auto spare = v.Odd();
  v.Sub(height.z.excess, b.half_height, a.half_height);
  Overhang(v, height.span, spare, height.z);
  v.Add(spare, a.half_height, a.half_height);
  v.Add(height.span, height.span, spare);
}

// The convex hull of both footprints, extruded over their joint height if they are volumes.
template <class Value>
struct Hull {
  Intervals<Xy<Value>> on_a, on_b;  // Both footprints, projected on a's axes and on b's.
  Xy<Value> rotation, abs_rotation;
  JointHeight<Value> height;
  Value area, size;
};

template <class Lanes, class Field>
__aicore__ inline void ProjectFootprints(Lanes v, Hull<typename Lanes::Value>& hull, const Box<Field>& a,
                                         const Box<Field>& b, bool corners) {
  XyLanes<Lanes> xy(v);
  Pose<typename Lanes::Value> pose{hull.on_a.offset, hull.rotation};
  FindPose(v, pose, a, b, corners);
  hull.on_a.offset = pose.offset;  // On the NPU these are the same tiles already.
  hull.rotation = pose.rotation;
  AbsRotation(v, hull.abs_rotation, hull.rotation);
  // Parallel boxes get a sine of 0 again, so that segments on one line have a hull of no area.
  v.Also().Adds(hull.abs_rotation.y, hull.abs_rotation.y, -kMinSine<typename Lanes::Scalar>);
  auto spare = xy.Even();
  xy.HalfExtents(hull.on_a.excess, b.half, hull.abs_rotation, spare);
  xy.HalfExtents(hull.on_b.excess, a.half, hull.abs_rotation, spare);
  xy.Sub(hull.on_a.excess, hull.on_a.excess, a.half);
  xy.Also().Sub(hull.on_b.excess, b.half, hull.on_b.excess);
  auto odd_spare = xy.Odd();
  xy.Unrotate(hull.on_b.offset, hull.on_a.offset, hull.rotation, odd_spare);
}

// The hull is a, plus a triangle on each side of either box. Its height is how far b passes a in the
// direction that the side faces.
template <class Lanes, class Field>
__aicore__ inline void FindHullArea(Lanes v, Hull<typename Lanes::Value>& hull, const Box<Field>& a,
                                    const Box<Field>& b) {
  XyLanes<Lanes> xy(v);
  auto on_a = xy.Odd(), on_b = xy.Even();
  Xy<typename Lanes::Value> spare{hull.area, hull.size};
  Overhang(xy, on_a, spare, hull.on_a);
  Overhang(xy, on_b, spare, hull.on_b);
  xy.Mul(on_a, on_a, Swapped(a.half));
  xy.Also().Mul(on_b, on_b, Swapped(b.half));
  auto& quarter_of_a = hull.size;
  v.Also().Mul(quarter_of_a, a.half.x, a.half.y);
  xy.Add(on_a, on_a, on_b);
  v.Add(hull.area, on_a.x, on_a.y);
  v.Axpy(hull.area, quarter_of_a, 4.0f);
  v.Mins(hull.area, hull.area, kLargestEnclosure<typename Lanes::Scalar>);
}

// The hull keeps the tiles that it takes from `v`.
template <class Lanes, class Field>
__aicore__ inline Hull<typename Lanes::Value> TakeHull(Lanes& v, const Box<Field>& a, const Box<Field>& b,
                                                       const BoxLayout& layout) {
  XyLanes<Lanes> xy(v);
  Hull<typename Lanes::Value> hull{
      {xy.Odd(), xy.Even()}, {xy.Odd(), xy.Even()}, xy.Odd(), xy.Even(), {}, {}, {}};
  ProjectFootprints(v, hull, a, b, layout.corners);
  hull.area = v.Even();
  hull.size = v.Odd();
  FindHullArea(v, hull, a, b);
  if (layout.volume) {
    hull.height = {{v.Even(), v.Odd()}, v.Odd()};
    FindJointHeight(v, hull.height, a, b, ZIsBottom(layout));
    v.Mul(hull.size, hull.area, hull.height.span);
    v.Mins(hull.size, hull.size, kLargestEnclosure<typename Lanes::Scalar>);
  } else {
    v.Copy(hull.size, hull.area);
  }
  return hull;
}

// Turns `out` from the IoU into the GIoU.
template <class Lanes, class Field>
__aicore__ inline void SubtractEmptyHull(Lanes v, typename Lanes::Value& out, const Box<Field>& a,
                                         const Box<Field>& b, const BoxLayout& layout) {
  auto hull = TakeHull(v, a, b, layout);
  auto size_sum = v.Even(), union_size = v.Even(), one_more = v.Odd();
  auto& penalty = union_size;
  v.Add(size_sum, a.size, b.size);
  v.Also().Adds(one_more, out, 1.0f);
  v.Div(union_size, size_sum, one_more);
  v.SubRelu(penalty, hull.size, union_size);
  v.Maxs(hull.size, hull.size, kSmallestNormal<typename Lanes::Scalar>);
  v.Div(penalty, penalty, hull.size);
  v.Mins(penalty, penalty, 1.0f);  // The NPU's quotient may be one unit too large.
  v.Sub(out, out, penalty);
}

// The upright box around both boxes.
template <class Value>
struct UprightHull {
  Intervals<Xy<Value>> xy;  // Both footprints, projected on the world's axes.
  Xy<Value> sides;
  JointHeight<Value> height;
  Value squared_distance;  // Between the centres.
  Value squared_diagonal;  // It is never 0.
};

// A heading's cosine is positive already.
template <class Lanes, class Field>
__aicore__ inline void AbsHeading(Lanes& v, Xy<typename Lanes::Value>& abs_heading, const Box<Field>& box) {
  v.Copy(abs_heading.y, box.heading.y);
  v.Also().Copy(abs_heading.x, box.heading.x);
  v.Abs(abs_heading.y, abs_heading.y);
}

template <class Lanes, class Field>
__aicore__ inline void FindUprightSides(Lanes v, UprightHull<typename Lanes::Value>& hull,
                                        const Box<Field>& a, const Box<Field>& b, bool corners) {
  XyLanes<Lanes> xy(v);
  auto a_extents = xy.Odd(), spare = xy.Odd();
  auto &b_extents = hull.xy.excess, &abs_heading = hull.sides;
  CentreOffset(v, hull.xy.offset, b_extents, a, b, corners);
  AbsHeading(v, abs_heading, a);
  xy.HalfExtents(a_extents, a.half, abs_heading, spare);
  AbsHeading(v, abs_heading, b);
  xy.HalfExtents(b_extents, b.half, abs_heading, spare);
  xy.Sub(hull.xy.excess, b_extents, a_extents);
  Overhang(xy, hull.sides, spare, hull.xy);
  xy.Axpy(hull.sides, a_extents, 2.0f);
}

// The hull keeps the tiles that it takes from `v`.
template <class Lanes, class Field>
__aicore__ inline UprightHull<typename Lanes::Value> TakeUprightHull(Lanes& v, const Box<Field>& a,
                                                                     const Box<Field>& b,
                                                                     const BoxLayout& layout) {
  using Scalar = typename Lanes::Scalar;
  using Pair = Xy<typename Lanes::Value>;
  XyLanes<Lanes> xy(v);
  UprightHull<typename Lanes::Value> hull{{xy.Even(), xy.Odd()}, xy.Even(), {}, {}, {}};
  FindUprightSides(v, hull, a, b, layout.corners);
  if (layout.volume) {
    hull.height = {{v.Even(), v.Odd()}, v.Odd()};
    FindJointHeight(v, hull.height, a, b, ZIsBottom(layout));
  }
  // In these, x is for the distance and y for the diagonal.
  const Pair along_x{hull.xy.offset.x, hull.sides.x}, along_y{hull.xy.offset.y, hull.sides.y};
  const Pair along_z{hull.height.z.offset, hull.height.span};
  Pair squares{v.Even(), v.Odd()}, others{v.Odd(), v.Even()};
  if (layout.volume) {
    xy.Mul(squares, along_z, along_z);
    xy.MulAdd(others, along_y, along_y, squares);
  } else {
    xy.Mul(others, along_y, along_y);
  }
  xy.MulAdd(squares, along_x, along_x, others);
  xy.Mins(squares, squares, kLargestEnclosure<Scalar>);
  v.Maxs(squares.y, squares.y, kSmallestNormal<Scalar>);
  hull.squared_distance = squares.x;
  hull.squared_diagonal = squares.y;
  return hull;
}

// Turns `out` from the IoU into the DIoU.
template <class Lanes, class Field>
__aicore__ inline void SubtractDistance(Lanes v, typename Lanes::Value& out, const Box<Field>& a,
                                        const Box<Field>& b, const BoxLayout& layout) {
  auto hull = TakeUprightHull(v, a, b, layout);
  auto& penalty = hull.squared_diagonal;
  v.Div(penalty, hull.squared_distance, hull.squared_diagonal);
  v.Mins(penalty, penalty, 1.0f);  // Rounding may leave the diagonal of two points a little too short.
  v.Sub(out, out, penalty);
}

// As BoxOverlap, for every Measure.
template <class Lanes, class Field>
__aicore__ inline void BoxMeasure(const Lanes& v, typename Lanes::Value& out, const Box<Field>& a,
                                  const Box<Field>& b, const BoxLayout& layout, Measure measure) {
  BoxOverlap(v, out, a, b, layout, HasPenalty(measure) ? Measure::kIou : measure);
  if (measure == Measure::kGiou) SubtractEmptyHull(v, out, a, b, layout);
  if (measure == Measure::kDiou) SubtractDistance(v, out, a, b, layout);
}

}  // namespace cannery
