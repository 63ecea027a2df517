// The work done per pair of boxes. It has no branch and no special case; docs/box-arithmetic.md derives it.
//
// In a's frame, the window is the part of a inside the upright rectangle around b. Each of b's four edges
// cuts one corner off the window, and the four pieces do not meet. What remains is the overlap.
#pragma once

#include "box_prepare.h"

namespace cannery {

// The length that [-half_a, half_a] shares with [offset - half_b, offset + half_b], for one axis or for both.
// Leaves in `above` and `below` how far the shared part reaches from 0. `length` may be `half_b`.
template <class Lanes, class Value, class A, class B>
__aicore__ inline void SharedSpan(Lanes& v, Value& length, Value& above, Value& below, const A& half_a,
                                  const B& half_b, const Value& offset) {
  v.Add(above, half_b, offset);
  v.Also().Sub(below, half_b, offset);
  v.Min(above, above, half_a);
  v.Also().Min(below, below, half_a);
  v.AddRelu(length, above, below);
}

// (|cos|, |sin|) of the angle between two boxes. Neither is ever 0, and equal angles give a cosine of
// exactly 1.
template <class Lanes>
__aicore__ inline void AbsRotation(Lanes v, Xy<typename Lanes::Value>& abs_rotation,
                                   const Xy<typename Lanes::Value>& rotation) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  xy.Abs(abs_rotation, rotation);
  v.Muls(abs_rotation.x, abs_rotation.x, 1 + 4 * kRoundoff<Scalar>);
  v.Also().Maxs(abs_rotation.y, abs_rotation.y, kMinSine<Scalar>);
  v.Maxs(abs_rotation.x, abs_rotation.x, kMinSine<Scalar>);
  v.Mins(abs_rotation.x, abs_rotation.x, 1.0f);
}

// From a's centre to b's. Subtracting the centres first makes the distance from the origin irrelevant.
template <class Lanes, class Field>
__aicore__ inline void CentreOffset(Lanes& v, Xy<typename Lanes::Value>& offset,
                                    Xy<typename Lanes::Value>& spare, const Box<Field>& a,
                                    const Box<Field>& b, bool corners) {
  XyLanes<Lanes> xy(v);
  xy.Sub(offset, b.centre, a.centre);
  if (!corners) return;
  xy.Also().Sub(spare, b.residue, a.residue);
  xy.Add(offset, offset, spare);
}

// Box b as box a sees it.
template <class Value>
struct Pose {
  Xy<Value> offset;    // Where b's centre lies on a's axes. It is fastest in even tiles.
  Xy<Value> rotation;  // The cosine and sine of the angle from a to b. It is fastest in odd tiles.
};

template <class Lanes, class Field>
__aicore__ inline void FindPose(Lanes v, Pose<typename Lanes::Value>& pose, const Box<Field>& a,
                                const Box<Field>& b, bool corners) {
  XyLanes<Lanes> xy(v);
  auto apart = xy.Odd(), odd_spare = xy.Odd(), even_spare = xy.Even();
  CentreOffset(v, apart, pose.offset, a, b, corners);
  // The products are not fused with their sum, so that equal angles give a sine of exactly 0.
  xy.template Unrotate<false>(pose.rotation, b.heading, a.heading, even_spare);
  xy.Unrotate(pose.offset, apart, a.heading, odd_spare);
}

template <class Value>
struct Window {
  Xy<Value> sides;   // Along a's axes.
  Xy<Value> offset;  // Between its centre and b's, along b's axes.
  Xy<Value> abs_rotation;
};

// Overwrites the pose's offset.
template <class Lanes, class Field>
__aicore__ inline void FindWindow(Lanes v, Window<typename Lanes::Value>& window,
                                  Pose<typename Lanes::Value>& pose, const Xy<Field>& half_a,
                                  const Xy<Field>& half_b) {
  XyLanes<Lanes> xy(v);
  auto& [sides, offset, abs_rotation] = window;
  auto above = xy.Odd();
  auto &spare = offset, &below = offset, &b_extents = sides;
  AbsRotation(v, abs_rotation, pose.rotation);
  xy.HalfExtents(b_extents, half_b, abs_rotation, spare);
  SharedSpan(xy, sides, above, below, half_a, b_extents, pose.offset);
  auto &twice_centre = above, &from_window = pose.offset;
  xy.Sub(twice_centre, above, below);
  xy.Axpy(from_window, twice_centre, -0.5f);
  auto& odd_spare = above;
  xy.Unrotate(offset, from_window, pose.rotation, odd_spare);
}

// The area that the edges of a box with half sides `half` cut off the window, times |cos * sin|. `cut.x` is
// for the two edges that cross the box's x axis, and `cut.y` for the other two. It overwrites the window and
// `odd_spare`, and is fastest with `cut` in even tiles.
template <class Lanes, class Field>
__aicore__ inline void CutCorners(Lanes v, Xy<typename Lanes::Value>& cut,
                                  Window<typename Lanes::Value>& window, const Xy<Field>& half,
                                  Xy<typename Lanes::Value>& odd_spare) {
  XyLanes<Lanes> xy(v);
  auto p = xy.Odd();
  auto& q = cut;

  // The window's sides, projected on the normal of the edges.
  xy.Mul(q, Swapped(window.sides), Splat(window.abs_rotation.y));
  xy.Also().Mul(p, window.sides, Splat(window.abs_rotation.x));

  // How deep the nearer and the farther edge lie in the window.
  auto &distance = window.offset, &depth = window.sides, &leg = odd_spare;
  auto &half_depth = window.abs_rotation, &centred_depth = depth;
  auto &near = half_depth, &far = distance;
  xy.Also().Abs(distance, window.offset);
  xy.Add(depth, p, q);
  xy.Also().Min(leg, p, q);
  xy.Muls(half_depth, depth, 0.5f);
  xy.Sub(centred_depth, half_depth, half);
  xy.AddRelu(near, centred_depth, distance);
  xy.SubRelu(far, centred_depth, distance);

  // The nearer edge cuts off a rectangle less a triangle. The farther one never passes the middle of the
  // window, so it cuts off a trapezium.
  auto &excess = depth, &mean_depth = far, &trapezium = leg;
  xy.Also().Min(p, p, near);
  xy.Also().Min(q, q, near);
  xy.Min(leg, leg, far);
  xy.Also().Add(excess, p, q);
  xy.Axpy(mean_depth, leg, -0.5f);
  xy.Also().SubRelu(excess, excess, near);
  xy.Mul(trapezium, leg, mean_depth);
  xy.Also().Mul(excess, excess, excess);
  xy.MulAdd(cut, p, q, trapezium);
  xy.Axpy(cut, excess, -0.5f);
}

// The area shared by the footprints, in prepared units. It may pass the smaller area by a rounding error.
// Overwrites the pose.
template <class Lanes, class Field>
__aicore__ inline void SharedArea(Lanes v, typename Lanes::Value& area, Pose<typename Lanes::Value>& pose,
                                  const Xy<Field>& half_a, const Xy<Field>& half_b) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  Window<typename Lanes::Value> window{xy.Odd(), xy.Even(), xy.Even()};
  auto scale = v.Odd();
  FindWindow(v, window, pose, half_a, half_b);
  v.Also().Mul(area, window.sides.x, window.sides.y);
  v.Also().Mul(scale, window.abs_rotation.x, window.abs_rotation.y);
  auto& cut = pose.offset;
  CutCorners(v, cut, window, half_b, pose.rotation);

  // The cuts are enlarged by their worst rounding and underflow, so that boxes apart give exactly 0.
  auto& all_cuts = cut.x;
  v.Add(all_cuts, cut.x, cut.y);
  v.Also().Muls(scale, scale, 1 - 10 * kRoundoff<Scalar>);
  v.Adds(all_cuts, all_cuts, kSmallestNormal<Scalar>);
  v.Div(all_cuts, all_cuts, scale);
  v.SubRelu(area, area, all_cuts);
}

// How far b's centre is above a's.
template <class Lanes, class Field>
__aicore__ inline void CentreOffsetZ(Lanes v, typename Lanes::Value& z_offset, const Box<Field>& a,
                                     const Box<Field>& b, bool z_is_bottom) {
  v.Sub(z_offset, b.z, a.z);
  if (!z_is_bottom) return;
  auto taller = v.Odd();
  v.Sub(taller, b.half_height, a.half_height);
  v.Add(z_offset, z_offset, taller);
}

// Multiplies `shared` by the height that the boxes share.
template <class Lanes, class Field>
__aicore__ inline void ExtrudeShared(Lanes v, typename Lanes::Value& shared, const Box<Field>& a,
                                     const Box<Field>& b, bool z_is_bottom) {
  auto z_offset = v.Even(), below = v.Even(), above = v.Odd(), height = v.Odd();
  CentreOffsetZ(v, z_offset, a, b, z_is_bottom);
  SharedSpan(v, height, above, below, a.half_height, b.half_height, z_offset);
  v.Mul(shared, shared, height);
}

// Turns `out` from the size that two shapes share, in prepared units, into their overlap, IoU or IoF.
template <class Lanes, class Field>
__aicore__ inline void OverlapRatio(Lanes v, typename Lanes::Value& out, const Field& a_size,
                                    const Field& b_size, bool volume, Measure measure) {
  using Scalar = typename Lanes::Scalar;
  auto smaller = v.Odd(), sum = v.Odd(), divisor = v.Odd();
  v.Min(smaller, a_size, b_size);
  v.Also().Add(sum, a_size, b_size);
  if (measure == Measure::kIof) v.Copy(divisor, a_size);
  v.Min(out, out, smaller);
  if (measure == Measure::kOverlap) {
    v.Muls(out, out, SizeUnit(volume));
  } else {
    v.Also().Maxs(divisor, measure == Measure::kIou ? sum : divisor, 2 * kSmallestNormal<Scalar>);
    if (measure == Measure::kIou) v.Sub(divisor, divisor, out);
    v.Div(out, out, divisor);
    v.Mins(out, out, 1.0f);  // The NPU's quotient may be one unit too large.
  }
  v.Axpy(out, sum, 0.0f);  // A box that is not finite gives NaN, whatever Min and Max made of it.
}

// The overlap, IoU or IoF of prepared boxes. It is fastest with `out` and a's fields in even tiles and b's
// fields in odd ones. A Field may differ from a Value, so fields meet only Add, Sub, Mul, Min, Max and Copy.
template <class Lanes, class Field>
__aicore__ inline void BoxOverlap(Lanes v, typename Lanes::Value& out, const Box<Field>& a,
                                  const Box<Field>& b, const BoxLayout& layout, Measure measure) {
  XyLanes<Lanes> xy(v);
  Pose<typename Lanes::Value> pose{xy.Even(), xy.Odd()};
  FindPose(v, pose, a, b, layout.corners);
  SharedArea(v, out, pose, a.half, b.half);
  if (layout.volume) ExtrudeShared(v, out, a, b, ZIsBottom(layout));
  OverlapRatio(v, out, a.size, b.size, layout.volume, measure);
}

}  // namespace cannery
