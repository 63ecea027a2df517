// How the area that two footprints share changes as they move. docs/gradients.md derives it.
//
// Moving an edge of b changes the area by the length of its part inside a, times the normal speed of that
// part's midpoint. a's edges are never clipped: moving or stretching both boxes alike has a known effect,
// which gives a's rates from b's. So where two edges coincide, rounding cannot count both or neither.
#pragma once

#include "box_overlap.h"
#include "box_rates.h"

namespace cannery {

// What clipping needs to know about the angle between two boxes.
template <class Value>
struct Incline {
  Xy<Value> slant;
  Xy<Value> inverse;  // 1 / slant
  Value tie;          // 0 for parallel boxes, else a value that no distance takes.
};

// A box of a as seen from the centre of b, along one of a's axes.
template <class Value, class Field>
struct Slab {
  const Field& half;
  const Value& offset;
};

// The parts of two opposite edges that lie inside a.
template <class Value>
struct EdgePair {
  Value& sum;         // Of their lengths.
  Value& difference;  // The length of the edge on the positive side, less the other.
  Value& moment;      // Twice the sum of length * midpoint, with midpoints measured anticlockwise.
};

// How far each side of `slab` is, along a line whose slant to that side is 1 / `inverse`.
template <class Lanes, class Field>
__aicore__ inline void RunsToSides(Lanes& v, typename Lanes::Value& to_high, typename Lanes::Value& to_low,
                                   const Slab<typename Lanes::Value, Field>& slab,
                                   const typename Lanes::Value& inverse) {
  v.Sub(to_high, slab.half, slab.offset);
  v.Add(to_low, slab.half, slab.offset);
  v.Mul(to_high, to_high, inverse);
  v.Mul(to_low, to_low, inverse);
}

// Clips the edges across b's x axis or across its y axis. They lie `distance` from its centre and reach
// `half` either way. In the vectors here, x belongs to the edge on the positive side and y to the other.
template <bool kAcrossY, class Lanes, class Field>
__aicore__ inline void ClipEdgePair(Lanes v, const EdgePair<typename Lanes::Value>& edges,
                                    const Slab<typename Lanes::Value, Field>& across,
                                    const Slab<typename Lanes::Value, Field>& along, const Field& distance,
                                    const Field& half, const Incline<typename Lanes::Value>& incline) {
  XyLanes<Lanes> xy(v);
  auto behind = xy.Even(), run = xy.Even(), ahead = xy.Odd(), limit = xy.Odd();
  Lanes before_masks = v;
  auto step = before_masks.Odd(), tilt = before_masks.Odd();
  Xy<typename Lanes::Mask> tied{v.NewMask(), v.NewMask()};

  // How far each edge can run from its midpoint, either way, before it leaves one of a's two slabs.
  xy.Mul(limit, Twice(distance), incline.slant);
  RunsToSides(v, behind.x, behind.y, across, incline.inverse.y);
  RunsToSides(v, kAcrossY ? run.y : run.x, kAcrossY ? run.x : run.y, along, incline.inverse.x);
  v.Mul(step, limit.x, incline.inverse.y);
  v.Mul(tilt, limit.y, incline.inverse.x);
  xy.Add(ahead, Swapped(behind), Twice(step));
  xy.Sub(behind, behind, Twice(step));
  xy.Add(limit, Swapped(run), Twice(tilt));
  xy.Sub(run, run, Twice(tilt));
  v.Equal(tied.x, behind.x, incline.tie);
  v.Equal(tied.y, behind.y, incline.tie);
  xy.Min(limit, limit, Twice(half));
  xy.Min(run, run, Twice(half));
  xy.Min(behind, behind, limit);
  xy.Min(ahead, ahead, run);

  // An edge that lies on one of a's counts half, which is the mean of the derivatives from either side.
  auto& length = run;
  v.Select(behind.x, tied.x, limit.x, behind.x);
  v.Select(behind.y, tied.y, limit.y, behind.y);
  xy.AddRelu(length, ahead, behind);
  xy.Sub(ahead, ahead, behind);
  xy.Muls(limit, length, 0.5f);
  v.Select(length.x, tied.x, limit.x, length.x);
  v.Select(length.y, tied.y, limit.y, length.y);

  xy.Mul(ahead, ahead, length);
  v.Add(edges.sum, length.x, length.y);
  v.Sub(edges.difference, length.x, length.y);
  v.Add(edges.moment, ahead.x, ahead.y);
}

// Turns (x, y) by `heading`, in place.
template <class Lanes, class Field>
__aicore__ inline void Turn(Lanes v, typename Lanes::Value& x, typename Lanes::Value& y,
                            const Xy<Field>& heading) {
  XyLanes<Lanes> xy(v);
  auto spare = xy.Odd();
  Xy<typename Lanes::Value> mirrored{y, x};
  xy.TurnBack(mirrored, mirrored, heading, spare);
  x = mirrored.y;
  y = mirrored.x;
}

// The footprint's rates of the shared area. b's go to `of_b`. `of_a` gets a's negated, and with the area
// itself added to each stretch; its shifts are then b's, and are left alone.
template <class Lanes, class Field>
__aicore__ inline void AreaRates(Lanes v, typename Lanes::Value* of_a, typename Lanes::Value* of_b,
                                 const Pose<typename Lanes::Value>& pose, const Box<Field>& a,
                                 const Box<Field>& b) {
  using Scalar = typename Lanes::Scalar;
  using Value = typename Lanes::Value;
  XyLanes<Lanes> xy(v);
  Incline<Value> incline{{of_a[kStretchX], of_a[kStretchY]}, xy.Odd(), v.Odd()};
  auto& [slant, inverse, tie] = incline;
  auto mirror = v.Even(), mirrored_y = v.Even();
  {
    // Mirroring y where the sine and cosine differ in sign leaves one case: both are positive.
    Lanes w = v;
    auto one = w.Even(), other = w.Even();
    auto parallel = w.NewMask(), mirrors = w.NewMask();
    Slant(w, slant, pose.turn);
    w.Mul(mirror, pose.turn.x, pose.turn.y);
    w.Fill(one, 1.0f);
    w.Fill(other, -1.0f);
    w.Fill(tie, kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
    w.LessThan(mirrors, mirror, 0.0f);
    w.EqualTo(parallel, pose.turn.y, 0.0f);
    w.Select(tie, parallel, pose.turn.y, tie);
    w.Select(mirror, mirrors, other, one);
    w.Div(inverse.x, one, slant.x);
    w.Div(inverse.y, one, slant.y);
    w.Mul(mirrored_y, pose.offset.y, mirror);
  }
  const Slab<Value, Field> x{a.half.x, pose.offset.x}, y{a.half.y, mirrored_y};
  ClipEdgePair<false>(v, {of_b[kStretchX], of_b[kShiftX], of_b[kSpin]}, x, y, b.half.x, b.half.y, incline);
  ClipEdgePair<true>(v, {of_b[kStretchY], of_b[kShiftY], of_a[kSpin]}, y, x, b.half.y, b.half.x, incline);

  // `exchange` is what b's stretches along its own axes differ by from those along a's.
  auto exchange = v.Even(), shear = v.Even(), spare = v.Odd();
  v.Mul(of_b[kStretchX], of_b[kStretchX], b.half.x);
  v.Mul(of_b[kStretchY], of_b[kStretchY], b.half.y);
  v.Sub(shear, of_b[kSpin], of_a[kSpin]);
  v.Add(of_b[kSpin], of_b[kSpin], of_a[kSpin]);
  v.Sub(exchange, of_b[kStretchX], of_b[kStretchY]);
  v.Mul(shear, shear, slant.x);
  v.Mul(exchange, exchange, slant.y);
  v.Muls(spare, mirror, -0.5f);
  v.Axpy(exchange, shear, 0.5f);
  v.Mul(of_b[kSpin], of_b[kSpin], spare);
  v.Mul(exchange, exchange, slant.y);
  Turn(v, of_b[kShiftX], of_b[kShiftY], slant);
  v.Mul(of_b[kShiftY], of_b[kShiftY], mirror);

  v.Sub(spare, of_b[kStretchX], exchange);
  v.Add(exchange, of_b[kStretchY], exchange);
  v.MulAdd(of_a[kStretchX], of_b[kShiftX], pose.offset.x, spare);
  v.MulAdd(of_a[kStretchY], of_b[kShiftY], pose.offset.y, exchange);
  v.MulSub(spare, of_b[kShiftX], pose.offset.y, of_b[kSpin]);
  v.MulSub(of_a[kSpin], of_b[kShiftY], pose.offset.x, spare);
  Turn(v, of_b[kShiftX], of_b[kShiftY], a.heading);
}

// The same for the shared height, which it also gives.
template <class Lanes, class Field>
__aicore__ inline void HeightRates(Lanes v, typename Lanes::Value& height, typename Lanes::Value* of_a,
                                   typename Lanes::Value* of_b, const Box<Field>& a, const Box<Field>& b,
                                   bool z_is_bottom) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  auto rise = v.Even(), slack = v.Odd();
  Xy<typename Lanes::Value> inside{v.Odd(), v.Even()};
  Rise(v, rise, a, b, z_is_bottom);
  SharedSpan(v, height, inside.x, inside.y, a.half_height, b.half_height, rise);

  // b's top and bottom: 1/2 where inside a, -1/2 where outside, and 0 where level with a's.
  v.Sub(slack, a.half_height, b.half_height);
  v.Sub(inside.x, slack, rise);
  v.Add(inside.y, slack, rise);
  xy.Muls(inside, inside, kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
  xy.Mins(inside, inside, 0.5f);
  xy.Maxs(inside, inside, -0.5f);

  v.Sub(of_b[kShiftZ], inside.x, inside.y);
  v.Add(slack, inside.x, inside.y);
  v.Adds(slack, slack, 1.0f);
  v.Mul(of_b[kStretchZ], slack, b.half_height);
  v.MulAdd(of_a[kStretchZ], of_b[kShiftZ], rise, of_b[kStretchZ]);
}

}  // namespace cannery
