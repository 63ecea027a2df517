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
  v.Sub(below, half_b, offset);
  v.Min(above, above, half_a);
  v.Min(below, below, half_a);
  v.AddRelu(length, above, below);
}

// (|cos|, |sin|) of the angle between two boxes, never 0, and with a cosine of exactly 1 for equal angles.
template <class Lanes>
__aicore__ inline void Slant(Lanes v, Xy<typename Lanes::Value>& slant,
                             const Xy<typename Lanes::Value>& turn) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  xy.Abs(slant, turn);
  v.Muls(slant.x, slant.x, 1 + 4 * kRoundoff<Scalar>);
  v.Maxs(slant.y, slant.y, kMinSlant<Scalar>);
  v.Maxs(slant.x, slant.x, kMinSlant<Scalar>);
  v.Mins(slant.x, slant.x, 1.0f);
}

// Box b as box a sees it.
template <class Value>
struct Pose {
  Xy<Value> offset;  // Of the centre. Best even.
  Xy<Value> turn;    // Cosine and sine. Best odd.
};

// Takes 2 even and 4 odd temporaries.
template <class Lanes, class Field>
__aicore__ inline void FindPose(Lanes v, Pose<typename Lanes::Value>& pose, const Box<Field>& a,
                                const Box<Field>& b, bool corners) {
  XyLanes<Lanes> xy(v);
  auto apart = xy.Odd(), odd = xy.Odd(), even = xy.Even();
  // Subtracting the centres first makes the distance from the origin irrelevant.
  xy.Sub(apart, b.centre, a.centre);
  if (corners) {
    xy.Sub(pose.offset, b.residue, a.residue);
    xy.Add(apart, apart, pose.offset);
  }
  // Unfused, so that equal angles give a sine of 0.
  xy.template TurnBack<false>(pose.turn, b.heading, a.heading, even);
  xy.TurnBack(pose.offset, apart, a.heading, odd);
}

template <class Value>
struct Window {
  Xy<Value> sides;   // Along a's axes.
  Xy<Value> offset;  // Between its centre and b's, along b's axes.
  Xy<Value> slant;
};

// Overwrites the pose's offset. Takes 2 odd temporaries.
template <class Lanes, class Field>
__aicore__ inline void FindWindow(Lanes v, Window<typename Lanes::Value>& window,
                                  Pose<typename Lanes::Value>& pose, const Xy<Field>& half_a,
                                  const Xy<Field>& half_b) {
  XyLanes<Lanes> xy(v);
  auto& [sides, offset, slant] = window;
  auto above = xy.Odd(), below = offset;
  Slant(v, slant, pose.turn);
  xy.Reach(sides, half_b, slant, below);
  SharedSpan(xy, sides, above, below, half_a, sides, pose.offset);
  xy.Sub(above, above, below);
  xy.Axpy(pose.offset, above, -0.5f);
  xy.TurnBack(offset, pose.offset, pose.turn, above);
}

// What the edges of a box with half sides `half` cut off the window, times |cos * sin|: in x the two edges
// across its x axis, in y the other two. `cut` is best even. Overwrites the window and `odd_spare`, and takes
// 2 odd temporaries.
template <class Lanes, class Field>
__aicore__ inline void CutCorners(Lanes v, Xy<typename Lanes::Value>& cut,
                                  Window<typename Lanes::Value>& window, const Xy<Field>& half,
                                  Xy<typename Lanes::Value>& odd_spare) {
  XyLanes<Lanes> xy(v);
  auto p = xy.Odd();
  auto& q = cut;

  // The window's sides, projected on the normal of the edges.
  xy.Mul(q, Swapped(window.sides), Splat(window.slant.y));
  xy.Mul(p, window.sides, Splat(window.slant.x));

  // How deep the nearer and the farther edge lie in the window.
  auto &near = window.slant, &far = window.offset, &between = window.sides, &leg = odd_spare;
  xy.Abs(window.offset, window.offset);
  xy.Add(between, p, q);
  xy.Min(leg, p, q);
  xy.Muls(near, between, 0.5f);
  xy.Sub(between, near, half);
  xy.AddRelu(near, between, window.offset);
  xy.SubRelu(far, between, window.offset);

  // The nearer edge cuts off a rectangle less a triangle, and the farther one, which never passes the middle
  // of the window, a trapezium.
  auto& excess = between;
  xy.Min(leg, leg, far);
  xy.Min(p, p, near);
  xy.Min(q, q, near);
  xy.Axpy(far, leg, -0.5f);
  xy.Add(excess, p, q);
  xy.Mul(leg, leg, far);
  xy.SubRelu(excess, excess, near);
  xy.MulAdd(cut, p, q, leg);
  xy.Mul(excess, excess, excess);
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
  FindWindow(v, window, pose, half_a, half_b);

  auto scale = v.Odd();
  v.Mul(area, window.sides.x, window.sides.y);
  v.Mul(scale, window.slant.x, window.slant.y);
  auto& cut = pose.offset;
  CutCorners(v, cut, window, half_b, pose.turn);

  // The cuts are made larger by all that rounding and underflow can take from them, so that nothing at all is
  // left of a window that lies beyond an edge.
  v.Add(cut.x, cut.x, cut.y);
  v.Muls(scale, scale, 1 - 10 * kRoundoff<Scalar>);
  v.Adds(cut.x, cut.x, kSmallestNormal<Scalar>);
  v.Div(cut.x, cut.x, scale);
  v.SubRelu(area, area, cut.x);
}

// How far b's centre is above a's.
template <class Lanes, class Field>
__aicore__ inline void Rise(Lanes v, typename Lanes::Value& rise, const Box<Field>& a, const Box<Field>& b,
                            bool z_is_bottom) {
  v.Sub(rise, b.z, a.z);
  if (!z_is_bottom) return;
  auto taller = v.Odd();
  v.Sub(taller, b.half_height, a.half_height);
  v.Add(rise, rise, taller);
}

// Multiplies `shared` by the height that the boxes share.
template <class Lanes, class Field>
__aicore__ inline void ExtrudeShared(Lanes v, typename Lanes::Value& shared, const Box<Field>& a,
                                     const Box<Field>& b, bool z_is_bottom) {
  auto rise = v.Even(), below = v.Even(), above = v.Odd(), height = v.Odd();
  Rise(v, rise, a, b, z_is_bottom);
  SharedSpan(v, height, above, below, a.half_height, b.half_height, rise);
  v.Mul(shared, shared, height);
}

// The overlap, IoU or IoF of prepared boxes. It is fastest with `out` and a's fields even and b's fields odd.
// A Field is a Value, or anything else that the lanes can add, subtract, multiply, copy and take the Min of.
template <class Lanes, class Field>
__aicore__ inline void BoxOverlap(Lanes v, typename Lanes::Value& out, const Box<Field>& a,
                                  const Box<Field>& b, const BoxLayout& layout, Measure measure) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  Pose<typename Lanes::Value> pose{xy.Even(), xy.Odd()};
  FindPose(v, pose, a, b, layout.corners);
  SharedArea(v, out, pose, a.half, b.half);
  if (layout.volume) ExtrudeShared(v, out, a, b, ZIsBottom(layout));

  auto smaller = v.Odd(), sum = v.Odd(), whole = v.Odd();
  v.Min(smaller, a.size, b.size);
  v.Add(sum, a.size, b.size);
  if (measure == Measure::kIof) v.Copy(whole, a.size);
  v.Min(out, out, smaller);
  if (measure == Measure::kOverlap) {
    v.Muls(out, out, SizeUnit(layout.volume));
  } else {
    v.Maxs(whole, measure == Measure::kIou ? sum : whole, 2 * kSmallestNormal<Scalar>);
    if (measure == Measure::kIou) v.Sub(whole, whole, out);
    v.Div(out, out, whole);
    v.Mins(out, out, 1.0f);  // The NPU's quotient may be one unit too large.
  }
  v.Axpy(out, sum, 0.0f);  // NaN for a box that is not finite, whatever Min and Max made of it.
}

}  // namespace cannery
