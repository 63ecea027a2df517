// The work done per pair of quadrilaterals. docs/quadrilaterals.md derives it.
//
// In a's frame its inner diagonal runs from (0, 0) to (1, 0), and cuts it into two triangles. Each edge of b
// covers the part of a triangle that lies to its left. Edges that rise count with one sign and edges that
// fall with the other, which leaves the overlap.
//
// An Xy called a place is a point in that frame. Every other Xy has a value for each of the two triangles.
#pragma once

#include "box_overlap.h"
#include "quad_prepare.h"

namespace cannery {

template <class Value>
struct Triangles {
  Xy<Value> low, high;  // The heights that a triangle spans. One is 0, and the other is that of its apex.
  Xy<Value> inverse_height;
  Xy<Value> apex_x;
  Value one;
};

// A corner of b, and each triangle's row at the height nearest to the corner's.
template <class Value>
struct CornerRows {
  Xy<Value> place;
  Xy<Value> rise;       // From the corner to the row.
  Xy<Value> past_left;  // How far the corner's x lies to the right of the row's left end.
  Xy<Value> width;      // Of the row: 1 at the diagonal and 0 at the apex.
};

template <class Lanes, class Field>
__aicore__ inline void FindPlace(Lanes v, Xy<typename Lanes::Value>& place, const Xy<Field>& corner,
                                 const Quad<Field>& a) {
  XyLanes<Lanes> xy(v);
  auto apart = xy.Odd(), spare = xy.Odd();
  xy.Sub(apart, corner, a.corners[0]);
  xy.Unrotate(place, apart, a.axis, spare);
}

// inverse = 1 / x, except that it falls to 0 where x is too small to matter. The two are different tiles.
template <class Lanes>
__aicore__ inline void SafeInverse(Lanes& v, typename Lanes::Value& inverse, const typename Lanes::Value& x) {
  v.Mul(inverse, x, x);
  v.Maxs(inverse, inverse, kSmallestNormal<typename Lanes::Scalar>);
  v.Div(inverse, x, inverse);
}

template <class Lanes, class Field>
__aicore__ inline Triangles<typename Lanes::Value> TakeTriangles(Lanes& v, const Quad<Field>& a) {
  using Pair = Xy<typename Lanes::Value>;
  XyLanes<Lanes> xy(v);
  Pair first = xy.Even(), second = xy.Even();
  FindPlace(v, first, a.corners[1], a);
  FindPlace(v, second, a.corners[3], a);
  Triangles<typename Lanes::Value> triangles{
      xy.Even(), {first.y, second.y}, xy.Odd(), {first.x, second.x}, v.Even()};
  auto& height = triangles.high;
  SafeInverse(xy, triangles.inverse_height, height);
  xy.Also().Mins(triangles.low, height, 0.0f);
  v.Also().Fill(triangles.one, 1.0f);
  xy.Maxs(triangles.high, height, 0.0f);
  return triangles;
}

template <class Lanes>
__aicore__ inline void FindRows(Lanes v, CornerRows<typename Lanes::Value>& corner,
                                const Triangles<typename Lanes::Value>& triangles) {
  XyLanes<Lanes> xy(v);
  auto height = xy.Even(), share = xy.Odd();  // `share` is the row's height over that of the apex.
  auto& left = height;
  xy.Min(height, Splat(corner.place.y), triangles.high);
  xy.Max(height, height, triangles.low);
  xy.Mul(share, height, triangles.inverse_height);
  xy.Also().Sub(corner.rise, height, Splat(corner.place.y));
  xy.Mul(left, share, triangles.apex_x);
  xy.Also().SubRelu(corner.width, Splat(triangles.one), share);
  xy.Sub(corner.past_left, Splat(corner.place.x), left);
}

// For a value that runs straight from `start` to `end`, twice the mean of max(value, 0) is the sum of that at
// both ends, plus `bend`. It is exactly 0 unless the value changes sign.
template <class Lanes>
__aicore__ inline void FindBend(Lanes v, Xy<typename Lanes::Value>& bend,
                                const Xy<typename Lanes::Value>& start,
                                const Xy<typename Lanes::Value>& end) {
  XyLanes<Lanes> xy(v);
  auto change = xy.Odd();
  xy.Sub(change, start, end);
  xy.Also().Mul(bend, start, end);
  xy.Abs(change, change);
  xy.Also().Mins(bend, bend, 0.0f);
  xy.Maxs(change, change, kSmallestNormal<typename Lanes::Scalar>);
  xy.Div(bend, bend, change);
}

// Adds to `covered` the signed share of each triangle that lies to the left of an edge, and to `travel` how
// far the edge rises or falls. Overwrites `from`.
template <class Lanes>
__aicore__ inline void AddEdge(Lanes v, Xy<typename Lanes::Value>& covered, typename Lanes::Value& travel,
                               CornerRows<typename Lanes::Value>& from,
                               const CornerRows<typename Lanes::Value>& to) {
  XyLanes<Lanes> xy(v);
  auto end = xy.Odd(), term = xy.Even();
  auto& step = from.place;
  auto &slope = step.x, &inverse_rise = term.x, &abs_rise = term.y;
  xy.Sub(step, to.place, from.place);
  SafeInverse(v, inverse_rise, step.y);
  v.Also().Abs(abs_rise, step.y);
  v.Mul(slope, step.x, inverse_rise);
  v.Also().Add(travel, travel, abs_rise);

  // Clip the edge to a triangle's heights. `start` and `end` are how far its two ends then lie to the right
  // of the triangle's left side.
  auto& start = from.rise;
  xy.Mul(start, from.rise, Splat(slope));
  xy.Also().Mul(end, to.rise, Splat(slope));
  xy.Add(start, start, from.past_left);
  xy.Also().Add(end, end, to.past_left);

  // Twice the mean width that it covers. It is exact for an edge that passes the triangle by.
  auto& twice_mean = from.past_left;
  xy.Min(twice_mean, start, from.width);
  xy.Also().Min(term, end, to.width);
  xy.Maxs(twice_mean, twice_mean, 0.0f);
  xy.Also().Maxs(term, term, 0.0f);
  xy.Add(twice_mean, twice_mean, term);
  FindBend(v, term, start, end);  // Where it crosses the left side.
  xy.Add(twice_mean, twice_mean, term);
  xy.Also().Sub(start, start, from.width);
  xy.Also().Sub(end, end, to.width);
  FindBend(v, term, start, end);  // Where it crosses the right side.
  auto& share_of_height = from.width;
  xy.Sub(twice_mean, twice_mean, term);
  xy.Also().Sub(share_of_height, from.width, to.width);
  xy.Mul(term, twice_mean, share_of_height);
  xy.Add(covered, covered, term);
}

// Goes once round b, from its first corner back to that.
template <class Lanes, class Field>
__aicore__ inline void AddEdges(Lanes v, Xy<typename Lanes::Value>& covered, typename Lanes::Value& travel,
                                const Triangles<typename Lanes::Value>& triangles, const Quad<Field>& a,
                                const Quad<Field>& b) {
  XyLanes<Lanes> xy(v);
  CornerRows<typename Lanes::Value> from{xy.Even(), xy.Even(), xy.Odd(), xy.Even()};
  CornerRows<typename Lanes::Value> to{xy.Odd(), xy.Even(), xy.Odd(), xy.Even()};
  v.Fill(travel, 0.0f);
  v.Also().Fill(covered.x, 0.0f);
  v.Also().Fill(covered.y, 0.0f);
  for (uint32_t corner = 0; corner <= 4; ++corner) {
    FindPlace(v, to.place, b.corners[corner % 4], a);
    FindRows(v, to, triangles);
    if (corner > 0) AddEdge(v, covered, travel, from, to);
    const auto spent = from;
    from = to;
    to = spent;
  }
}

// The share of a's area that b covers. It may pass 1 by a rounding error.
template <class Lanes, class Field>
__aicore__ inline void CoveredShare(Lanes v, typename Lanes::Value& share, const Quad<Field>& a,
                                    const Quad<Field>& b) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  const auto triangles = TakeTriangles(v, a);
  auto covered = xy.Odd();
  auto& travel = share;
  AddEdges(v, covered, travel, triangles, a, b);

  // The triangles lie on opposite sides, so an edge that nears one's apex leaves the other's. Their areas are
  // in proportion to their heights.
  auto height = xy.Even(), span = xy.Odd();
  auto whole = v.Odd(), zero = v.Odd(), noise = v.Even();
  auto is_overlap = v.NewMask();
  xy.Add(height, triangles.high, triangles.low);
  xy.Also().Sub(span, triangles.high, triangles.low);
  v.Also().Add(travel, travel, travel);
  xy.Mul(covered, covered, span);
  v.Also().Sub(whole, height.x, height.y);
  v.Also().Add(noise, span.x, span.y);
  v.Min(noise, noise, travel);
  v.Also().Abs(whole, whole);
  v.Sub(share, covered.x, covered.y);
  v.Also().Maxs(whole, whole, kSmallestNormal<Scalar>);
  v.Also().Muls(noise, noise, 16 * kRoundoff<Scalar>);
  v.Abs(share, share);
  v.Also().Div(noise, noise, whole);
  v.Also().Fill(zero, 0.0f);
  v.Div(share, share, whole);

  // Where the two are apart, the edges cancel to within `noise`. Dropping so little leaves exactly 0. It also
  // drops the NaN of sizes that are too unlike for a's frame.
  v.Less(is_overlap, noise, share);
  v.Select(share, is_overlap, share, zero);
}

// The overlap, IoU or IoF of prepared quadrilaterals, on the terms of BoxOverlap.
template <class Lanes, class Field>
__aicore__ inline void QuadOverlap(Lanes v, typename Lanes::Value& out, const Quad<Field>& a,
                                   const Quad<Field>& b, Measure measure) {
  CoveredShare(v, out, a, b);
  v.Mins(out, out, 1.0f);
  v.Mul(out, out, a.size);
  OverlapRatio(v, out, a.size, b.size, false, measure);
}

}  // namespace cannery
