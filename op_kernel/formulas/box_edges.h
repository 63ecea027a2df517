// How the area that two footprints share changes as they move. docs/gradients.md derives the equations.
//
// Moving an edge of b changes the area by the length of its part inside a, times the normal speed of that
// part's midpoint. Moving or stretching both boxes alike has a known effect, which gives a's derivatives from
// b's. Only b's edges are clipped, so where two edges coincide, rounding cannot count both or neither.
#pragma once

#include "box_grads.h"
#include "box_overlap.h"

namespace cannery {

// An edge of b is tied if it lies exactly on an edge of a. This tiny number finds such edges without a
// comparison: max(kTie - |x|, 0) is kTie where x is 0, and 0 for every other x that the clipping produces.
template <class Scalar>
constexpr Scalar kTie = kMinSine<Scalar> * kRoundoff<Scalar>;

// What clipping needs to know about the angle between two boxes.
template <class Value>
struct EdgeSlopes {
  Xy<Value> inverse;  // 1 / cos and 1 / sin
  Xy<Value> ratio;    // cos / sin and sin / cos
  Value tie;          // kTie for parallel boxes, and negative for all others.
};

// The strip that box a covers along one of its axes, and where b's centre lies on that axis.
template <class Value, class Field>
struct Slab {
  const Field& half;
  const Value& offset;
};

// The parts of two opposite edges that lie inside a.
template <class Value>
struct EdgePair {
  Value& length;      // The two lengths together.
  Value& difference;  // The length of the edge on the positive side, less the other.
  Value& moment;      // Twice the sum of length * midpoint, with midpoints measured anticlockwise.
};

// How far b's centre is from each side of the slab.
template <class Lanes, class Field>
__aicore__ inline void DistancesToSides(const Lanes& v, typename Lanes::Value& to_high,
                                        typename Lanes::Value& to_low,
                                        const Slab<typename Lanes::Value, Field>& slab) {
  v.Sub(to_high, slab.half, slab.offset);
  v.Also().Add(to_low, slab.half, slab.offset);
}

// Clips the two edges that cross b's x axis, or its y axis. They lie `distance` from b's centre and reach
// `half` either way. In each Xy here, x belongs to the edge on the positive side and y to the other.
template <bool kAcrossY, bool kMayTie, class Lanes, class Field>
__aicore__ inline void ClipEdgePair(Lanes v, const EdgePair<typename Lanes::Value>& edges,
                                    const Slab<typename Lanes::Value, Field>& across,
                                    const Slab<typename Lanes::Value, Field>& along, const Field& distance,
                                    const Field& half, const EdgeSlopes<typename Lanes::Value>& slopes) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  // How far an edge can run from its own middle, ahead and behind, before it leaves each of a's two slabs.
  auto behind_across = xy.Even(), ahead_along = xy.Even(), ahead_across = xy.Odd(), behind_along = xy.Odd();
  auto shift = xy.Odd();  // What the edge's distance from b's centre adds to a run, or takes from it.

  auto &gap_across = behind_across, &gap_along = ahead_along;
  xy.Mul(shift, Splat(distance), slopes.ratio);
  DistancesToSides(v.Also(), gap_across.x, gap_across.y, across);
  DistancesToSides(v.Also(), kAcrossY ? gap_along.y : gap_along.x, kAcrossY ? gap_along.x : gap_along.y,
                   along);
  if constexpr (Lanes::kFusesMulAdd) {
    xy.MulAdd(ahead_across, Swapped(gap_across), Splat(slopes.inverse.y), Splat(shift.x));
    xy.MulAdd(behind_along, Swapped(gap_along), Splat(slopes.inverse.x), Splat(shift.y));
    xy.MulSub(behind_across, gap_across, Splat(slopes.inverse.y), Splat(shift.x));
    xy.MulSub(ahead_along, gap_along, Splat(slopes.inverse.x), Splat(shift.y));
  } else {
    auto &run_across = gap_across, &run_along = gap_along;
    xy.Mul(run_across, gap_across, Splat(slopes.inverse.y));
    xy.Also().Mul(run_along, gap_along, Splat(slopes.inverse.x));
    xy.Add(ahead_across, Swapped(run_across), Splat(shift.x));
    xy.Also().Add(behind_along, Swapped(run_along), Splat(shift.y));
    xy.Sub(behind_across, run_across, Splat(shift.x));
    xy.Also().Sub(ahead_along, run_along, Splat(shift.y));
  }
  xy.Min(behind_along, behind_along, Splat(half));  // The edge also ends by itself.
  xy.Also().Min(ahead_along, ahead_along, Splat(half));

  // A tied edge counts with half of its length, which is the mean of the derivatives from either side.
  // `tied` is kTie for such an edge and 0 for any other. On tiles, arithmetic is cheaper than a Select.
  auto &tied = shift, &ahead = ahead_across, &behind = behind_across;
  if constexpr (kMayTie) xy.Also().Abs(tied, behind_across);
  xy.Min(ahead, ahead_across, ahead_along);
  if constexpr (kMayTie) {
    xy.Also().SubRelu(tied, Splat(slopes.tie), tied);
    xy.Axpy(behind_across, tied, kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
  }
  xy.Min(behind, behind_across, behind_along);
  auto &length = ahead_along, &twice_midpoint = behind_along;
  xy.AddRelu(length, ahead, behind);
  xy.Also().Sub(twice_midpoint, ahead, behind);
  if constexpr (kMayTie) {
    auto& tied_length = tied;
    xy.Mul(tied_length, tied, length);
    xy.Axpy(length, tied_length, -0.5f / kTie<Scalar>);
  }

  auto& second_moment = twice_midpoint.y;
  v.Mul(second_moment, twice_midpoint.y, length.y);
  v.Also().Add(edges.length, length.x, length.y);
  v.Also().Sub(edges.difference, length.x, length.y);
  v.MulAdd(edges.moment, twice_midpoint.x, length.x, second_moment);
}

// kMayTie may be false only if no lane holds parallel boxes.
template <bool kMayTie, class Lanes, class Field>
__aicore__ inline void ClipEdges(Lanes v, const Xy<EdgePair<typename Lanes::Value>>& edges,
                                 const Xy<Slab<typename Lanes::Value, Field>>& slabs, const Xy<Field>& half,
                                 const EdgeSlopes<typename Lanes::Value>& slopes) {
  ClipEdgePair<false, kMayTie>(v, edges.x, slabs.x, slabs.y, half.x, half.y, slopes);
  ClipEdgePair<true, kMayTie>(v, edges.y, slabs.y, slabs.x, half.y, half.x, slopes);
}

// Where the cosine and sine of `rotation` differ in sign, the y axis is mirrored, so that the clipping sees
// only positive ones. `mirror` is -1 in those lanes and 1 in the others.
template <class Lanes>
__aicore__ inline void FindSlopes(Lanes v, EdgeSlopes<typename Lanes::Value>& slopes,
                                  Xy<typename Lanes::Value>& abs_rotation, typename Lanes::Value& mirror,
                                  const Xy<typename Lanes::Value>& rotation) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  auto one = v.Even(), product = v.Even(), minus_one = v.Odd();
  auto is_mirrored = v.NewMask();
  auto &signed_product = mirror, &inverse_product = product;
  v.Mul(signed_product, rotation.x, rotation.y);
  v.Also().Fill(one, 1.0f);
  v.Also().Fill(minus_one, -1.0f);
  AbsRotation(v, abs_rotation, rotation);
  v.LessThan(is_mirrored, signed_product, 0.0f);
  v.Also().Muls(slopes.tie, abs_rotation.y, -1.0f);
  v.Also().Mul(product, abs_rotation.x, abs_rotation.y);
  v.Div(inverse_product, one, product);
  v.Also().Adds(slopes.tie, slopes.tie, kMinSine<Scalar>);
  xy.Mul(slopes.inverse, Swapped(abs_rotation), Splat(inverse_product));
  v.Also().Adds(slopes.tie, slopes.tie, kTie<Scalar>);
  xy.Mul(slopes.ratio, abs_rotation, Swapped(slopes.inverse));
  v.Select(mirror, is_mirrored, minus_one, one);
}

// d = p, rotated by the angle whose cosine and sine are `heading`. d is not p.
template <class Lanes, class Field>
__aicore__ inline void Rotate(Lanes v, Xy<typename Lanes::Value>& d, const Xy<typename Lanes::Value>& p,
                              const Xy<Field>& heading, Xy<typename Lanes::Value>& spare) {
  auto swapped = Swapped(d);  // Swapping x and y reverses the sense of a rotation.
  XyLanes<Lanes>(v).Unrotate(swapped, Swapped(p), heading, spare);
  d = Swapped(swapped);
}

// The derivatives of the shared area A by the footprints, indexed by BoxGrad. `grad_b` gets b's. `grad_a`
// gets minus a's, with A added to those by a side. Its kByX and kByY would equal b's, and are not written.
template <class Lanes, class Field>
__aicore__ inline void AreaGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                 const Pose<typename Lanes::Value>& pose, const Box<Field>& a,
                                 const Box<Field>& b) {
  using Value = typename Lanes::Value;
  XyLanes<Lanes> xy(v);
  // To save UB, these values lie in the tiles of results that are written after their last use.
  Xy<Value> abs_rotation{grad_a[kByLogSideX], grad_a[kByLogSideY]};
  EdgeSlopes<Value> slopes{xy.Odd(), {grad_b[kByLogSideY], grad_b[kByY]}, v.Even()};
  const Xy<EdgePair<Value>> edges{{grad_b[kByLogSideX], grad_b[kByX], grad_b[kByAngle]},
                                  {grad_b[kByLogSideY], grad_b[kByY], grad_a[kByAngle]}};
  auto mirror = v.Odd(), mirrored_y = v.Even();
  FindSlopes(v, slopes, abs_rotation, mirror, pose.rotation);
  v.Mul(mirrored_y, pose.offset.y, mirror);
  const Xy<Slab<Value, Field>> slabs{{a.half.x, pose.offset.x}, {a.half.y, mirrored_y}};
  if (v.MayBeAtMost(abs_rotation.y, kMinSine<typename Lanes::Scalar>)) {
    ClipEdges<true>(v, edges, slabs, b.half, slopes);
  } else {
    ClipEdges<false>(v, edges, slabs, b.half, slopes);
  }

  // `exchange` is E of docs/gradients.md. It turns the derivatives by b's sides into those by stretching b
  // along a's axes.
  auto exchange = v.Even(), shear = v.Even(), minus_half_mirror = v.Even();
  Xy<Value> by_centre{edges.x.difference, edges.y.difference};  // At first along b's axes.
  auto& along_a = slopes.inverse;
  Xy<Value> spare{mirrored_y, slopes.tie};
  Rotate(v, along_a, by_centre, abs_rotation, spare);
  v.Also().Mul(grad_b[kByLogSideX], edges.x.length, b.half.x);
  v.Also().Mul(grad_b[kByLogSideY], edges.y.length, b.half.y);
  v.Also().Muls(minus_half_mirror, mirror, -0.5f);
  v.Also().Sub(shear, edges.x.moment, edges.y.moment);
  v.Sub(exchange, grad_b[kByLogSideX], grad_b[kByLogSideY]);
  v.Also().Add(grad_b[kByAngle], edges.x.moment, edges.y.moment);
  v.Also().Mul(shear, shear, abs_rotation.x);
  v.Also().Mul(along_a.y, along_a.y, mirror);
  v.Mul(exchange, exchange, abs_rotation.y);
  v.Also().Mul(grad_b[kByAngle], grad_b[kByAngle], minus_half_mirror);
  v.Axpy(exchange, shear, 0.5f);
  v.Mul(exchange, exchange, abs_rotation.y);

  // Stretching both boxes along one of a's axes stretches the area alike, and turning both changes nothing.
  Xy<Value> by_a_sides{grad_a[kByLogSideX], grad_a[kByLogSideY]};
  Xy<Value> stretch_about_centre{shear, minus_half_mirror}, cross_terms = xy.Odd();
  xy.Also().Mul(cross_terms, Swapped(along_a), pose.offset);
  v.Sub(stretch_about_centre.x, grad_b[kByLogSideX], exchange);
  v.Also().Add(stretch_about_centre.y, grad_b[kByLogSideY], exchange);
  auto& torque = mirrored_y;
  v.Also().Sub(torque, cross_terms.x, cross_terms.y);
  xy.MulAdd(by_a_sides, along_a, pose.offset, stretch_about_centre);
  v.Also().Add(grad_a[kByAngle], grad_b[kByAngle], torque);
  Rotate(v, by_centre, along_a, a.heading, spare);  // Now along the world's axes.

  // On the NPU these are the same tiles already. On the CPU they are registers.
  grad_b[kByX] = by_centre.x;
  grad_b[kByY] = by_centre.y;
  grad_a[kByLogSideX] = by_a_sides.x;
  grad_a[kByLogSideY] = by_a_sides.y;
}

// d = half of the sign of x, which is 0 for 0.
template <class Lanes, class Value>
__aicore__ inline void HalfSign(Lanes& v, Value& d, const Value& x) {
  v.Muls(d, x, kPowerOfTwo<typename Lanes::Scalar, kLargestExponent<typename Lanes::Scalar>>);
  v.Mins(d, d, 0.5f);
  v.Maxs(d, d, -0.5f);
}

// The shared height, and its derivatives in the form that AreaGrads uses.
template <class Lanes, class Field>
__aicore__ inline void HeightGrads(Lanes v, typename Lanes::Value& height, typename Lanes::Value* grad_a,
                                   typename Lanes::Value* grad_b, const Box<Field>& a, const Box<Field>& b,
                                   bool z_is_bottom) {
  XyLanes<Lanes> xy(v);
  auto z_offset = v.Even(), slack = v.Odd(), above = v.Odd(), below = v.Even();
  CentreOffsetZ(v, z_offset, a, b, z_is_bottom);
  SharedSpan(v, height, above, below, a.half_height, b.half_height, z_offset);

  // x is for b's top and y for its bottom: 1/2 if it is inside a, -1/2 if outside, and 0 if level with a's.
  Xy<typename Lanes::Value> inside{above, below};
  v.Sub(slack, a.half_height, b.half_height);
  v.Sub(inside.x, slack, z_offset);
  v.Also().Add(inside.y, slack, z_offset);
  HalfSign(xy, inside, inside);
  auto& faces_inside = slack;
  v.Sub(grad_b[kByZ], inside.x, inside.y);
  v.Also().Add(faces_inside, inside.x, inside.y);
  v.Adds(faces_inside, faces_inside, 1.0f);
  v.Mul(grad_b[kByLogHeight], faces_inside, b.half_height);
  v.MulAdd(grad_a[kByLogHeight], grad_b[kByZ], z_offset, grad_b[kByLogHeight]);
}

}  // namespace cannery
