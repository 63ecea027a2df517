// How the area that two footprints share changes as they move. docs/gradients.md derives it.
//
// Moving an edge of b changes the area by the length of its part inside a, times the normal speed of that
// part's midpoint. a's edges are never clipped: moving or stretching both boxes alike has a known effect,
// which gives a's rates from b's. So where two edges coincide, rounding cannot count both or neither.
#pragma once

#include "box_overlap.h"
#include "box_rates.h"

namespace cannery {

// Less than any two slants differ by, and than an edge of a parallel box runs unless it lies on one of a's.
template <class Scalar>
constexpr Scalar kTie = kMinSlant<Scalar> * kRoundoff<Scalar>;

// What clipping needs to know about the angle between two boxes.
template <class Value>
struct Incline {
  Xy<Value> inverse;  // 1 / cos and 1 / sin
  Xy<Value> ratio;    // cos / sin and sin / cos
  Value tie;          // kTie for parallel boxes, else negative.
};

// Box a along one of its axes, and where b's centre lies on that axis.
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

// How far b's centre is from each side of the slab.
template <class Lanes, class Field>
__aicore__ inline void Clearances(Lanes& v, typename Lanes::Value& to_high, typename Lanes::Value& to_low,
                                  const Slab<typename Lanes::Value, Field>& slab) {
  v.Sub(to_high, slab.half, slab.offset);
  v.Add(to_low, slab.half, slab.offset);
}

// Clips the edges across b's x axis or across its y axis. They lie `distance` from its centre and reach
// `half` either way. In the vectors here, x belongs to the edge on the positive side and y to the other.
template <bool kAcrossY, bool kMayTie, class Lanes, class Field>
__aicore__ inline void ClipEdgePair(Lanes v, const EdgePair<typename Lanes::Value>& edges,
                                    const Slab<typename Lanes::Value, Field>& across,
                                    const Slab<typename Lanes::Value, Field>& along, const Field& distance,
                                    const Field& half, const Incline<typename Lanes::Value>& incline) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  auto behind = xy.Even(), run = xy.Even(), ahead = xy.Odd(), limit = xy.Odd(), lead = xy.Odd();

  // How far each edge can run from its midpoint, either way, before it ends or leaves one of a's two slabs.
  Clearances(v, behind.x, behind.y, across);
  Clearances(v, kAcrossY ? run.y : run.x, kAcrossY ? run.x : run.y, along);
  xy.Mul(lead, Splat(distance), incline.ratio);
  if constexpr (Lanes::kFusesMulAdd) {
    xy.MulAdd(ahead, Swapped(behind), Splat(incline.inverse.y), Splat(lead.x));
    xy.MulAdd(limit, Swapped(run), Splat(incline.inverse.x), Splat(lead.y));
    xy.MulSub(behind, behind, Splat(incline.inverse.y), Splat(lead.x));
    xy.MulSub(run, run, Splat(incline.inverse.x), Splat(lead.y));
  } else {
    xy.Mul(behind, behind, Splat(incline.inverse.y));
    xy.Mul(run, run, Splat(incline.inverse.x));
    xy.Add(ahead, Swapped(behind), Splat(lead.x));
    xy.Add(limit, Swapped(run), Splat(lead.y));
    xy.Sub(behind, behind, Splat(lead.x));
    xy.Sub(run, run, Splat(lead.y));
  }
  xy.Min(limit, limit, Splat(half));
  xy.Min(run, run, Splat(half));

  // An edge that lies on one of a's runs freely but counts half: the mean of the derivatives from either
  // side. `tied` is kTie there and 0 elsewhere, since on tiles arithmetic is cheaper than selecting.
  auto &tied = lead, &length = run;
  if constexpr (kMayTie) {
    xy.Abs(tied, behind);
    xy.SubRelu(tied, Splat(incline.tie), tied);
  }
  xy.Min(ahead, ahead, run);
  if constexpr (kMayTie) xy.Axpy(behind, tied, kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
  xy.Min(behind, behind, limit);
  xy.AddRelu(length, ahead, behind);
  xy.Sub(limit, ahead, behind);
  if constexpr (kMayTie) {
    xy.Mul(tied, tied, length);
    xy.Axpy(length, tied, -0.5f / kTie<Scalar>);
  }

  v.Mul(limit.y, limit.y, length.y);
  v.Add(edges.sum, length.x, length.y);
  v.Sub(edges.difference, length.x, length.y);
  v.MulAdd(edges.moment, limit.x, length.x, limit.y);
}

// Without kMayTie, no two boxes are parallel.
template <bool kMayTie, class Lanes, class Field>
__aicore__ inline void ClipEdges(Lanes v, const Xy<EdgePair<typename Lanes::Value>>& edges,
                                 const Xy<Slab<typename Lanes::Value, Field>>& slabs, const Xy<Field>& half,
                                 const Incline<typename Lanes::Value>& incline) {
  ClipEdgePair<false, kMayTie>(v, edges.x, slabs.x, slabs.y, half.x, half.y, incline);
  ClipEdgePair<true, kMayTie>(v, edges.y, slabs.y, slabs.x, half.y, half.x, incline);
}

// Mirroring y where the sine and cosine of `turn` differ in sign leaves one case: both are positive. `mirror`
// is -1 there, else 1.
template <class Lanes>
__aicore__ inline void FindIncline(Lanes v, Incline<typename Lanes::Value>& incline,
                                   Xy<typename Lanes::Value>& slant, typename Lanes::Value& mirror,
                                   const Xy<typename Lanes::Value>& turn) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  auto one = v.Even(), product = v.Even(), minus_one = v.Odd();
  auto mirrors = v.NewMask();
  v.Mul(mirror, turn.x, turn.y);
  v.Fill(one, 1.0f);
  v.Fill(minus_one, -1.0f);
  Slant(v, slant, turn);
  v.LessThan(mirrors, mirror, 0.0f);
  v.Muls(incline.tie, slant.y, -1.0f);
  v.Mul(product, slant.x, slant.y);
  v.Div(product, one, product);
  v.Adds(incline.tie, incline.tie, kMinSlant<Scalar>);
  xy.Mul(incline.inverse, Swapped(slant), Splat(product));
  xy.Mul(incline.ratio, slant, Swapped(incline.inverse));
  v.Select(mirror, mirrors, minus_one, one);
  v.Adds(incline.tie, incline.tie, kTie<Scalar>);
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
  using Value = typename Lanes::Value;
  XyLanes<Lanes> xy(v);
  // Results that come later lend their tiles.
  Xy<Value> slant{of_a[kStretchX], of_a[kStretchY]};
  Incline<Value> incline{xy.Odd(), {of_b[kStretchY], of_b[kShiftY]}, v.Even()};
  auto mirror = v.Odd(), mirrored_y = v.Even();
  FindIncline(v, incline, slant, mirror, pose.turn);
  v.Mul(mirrored_y, pose.offset.y, mirror);
  const Xy<Slab<Value, Field>> slabs{{a.half.x, pose.offset.x}, {a.half.y, mirrored_y}};
  const Xy<EdgePair<Value>> edges{{of_b[kStretchX], of_b[kShiftX], of_b[kSpin]},
                                  {of_b[kStretchY], of_b[kShiftY], of_a[kSpin]}};
  if (v.MayBeAtMost(slant.y, kMinSlant<typename Lanes::Scalar>)) {
    ClipEdges<true>(v, edges, slabs, b.half, incline);
  } else {
    ClipEdges<false>(v, edges, slabs, b.half, incline);
  }

  // `exchange` is what b's stretches along its own axes differ by from those along a's.
  auto exchange = v.Even(), shear = v.Even(), sign = v.Even();
  v.Mul(of_b[kStretchX], of_b[kStretchX], b.half.x);
  v.Mul(of_b[kStretchY], of_b[kStretchY], b.half.y);
  v.Muls(sign, mirror, -0.5f);
  v.Sub(shear, of_b[kSpin], of_a[kSpin]);
  v.Sub(exchange, of_b[kStretchX], of_b[kStretchY]);
  v.Add(of_b[kSpin], of_b[kSpin], of_a[kSpin]);
  v.Mul(shear, shear, slant.x);
  v.Mul(exchange, exchange, slant.y);
  v.Mul(of_b[kSpin], of_b[kSpin], sign);
  v.Axpy(exchange, shear, 0.5f);
  Turn(v, of_b[kShiftX], of_b[kShiftY], slant);
  v.Mul(exchange, exchange, slant.y);
  v.Mul(of_b[kShiftY], of_b[kShiftY], mirror);

  // Stretching both boxes along one of a's axes stretches the area alike, and turning both changes nothing.
  const Xy<Value> shift{of_b[kShiftX], of_b[kShiftY]};
  Xy<Value> stretch{of_a[kStretchX], of_a[kStretchY]}, own{shear, sign}, lever = xy.Odd();
  v.Sub(own.x, of_b[kStretchX], exchange);
  v.Add(own.y, of_b[kStretchY], exchange);
  xy.Mul(lever, Swapped(shift), pose.offset);
  xy.MulAdd(stretch, shift, pose.offset, own);
  v.Sub(exchange, lever.x, lever.y);
  Turn(v, of_b[kShiftX], of_b[kShiftY], a.heading);
  v.Add(of_a[kSpin], of_b[kSpin], exchange);
  of_a[kStretchX] = stretch.x;
  of_a[kStretchY] = stretch.y;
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
