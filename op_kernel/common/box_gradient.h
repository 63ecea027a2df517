// The gradient of BoxOverlap in two steps: the rates of each pair, which the caller sums for each box, and
// then the gradient of a box's columns from its sums.
#pragma once

#include "box_edges.h"

namespace cannery {

// Adds to the stretch rates of the shared `extent`, an area or a height, what the boxes' own sizes do to the
// measure. For IoU, `share` is b's part of the two sizes.
template <Rate... kStretches, class Lanes>
__aicore__ inline void CountOwnSizes(Lanes v, typename Lanes::Value* of_a, typename Lanes::Value* of_b,
                                     const typename Lanes::Value& extent, const typename Lanes::Value& share,
                                     Measure measure) {
  // For IoF, a's size takes back just what its stretches have too much.
  if (measure == Measure::kOverlap) (v.Sub(of_a[kStretches], of_a[kStretches], extent), ...);
  if (measure != Measure::kIou) return;
  auto part = v.Odd();
  v.Mul(part, extent, share);
  (v.Sub(of_a[kStretches], of_a[kStretches], part), ...);
  (v.Sub(of_b[kStretches], of_b[kStretches], part), ...);
}

template <Rate... kRates, class Lanes>
__aicore__ inline void Weigh(Lanes& v, typename Lanes::Value* rates, const typename Lanes::Value& weight) {
  (v.Mul(rates[kRates], rates[kRates], weight), ...);
}

// The first half of a pair's work: the area that the footprints share, and its rates as AreaRates gives them.
template <class Lanes, class Field>
__aicore__ inline void SharedAreaRates(Lanes v, typename Lanes::Value& area, typename Lanes::Value* of_a,
                                       typename Lanes::Value* of_b, const Box<Field>& a, const Box<Field>& b,
                                       bool corners) {
  XyLanes<Lanes> xy(v);
  Pose<typename Lanes::Value> pose{xy.Even(), xy.Odd()};
  FindPose(v, pose, a, b, corners);
  AreaRates(v, of_a, of_b, pose, a, b);
  SharedArea(v, area, pose, a.half, b.half);
}

// The second half: the rates of BoxOverlap times `incoming`. b's are in `of_b`, and a's, negated, in `of_a`,
// whose shifts become other names for b's. `idle` marks the pairs that share nothing or have an `incoming` of
// 0. Their rates are 0, whatever the boxes hold.
template <class Lanes, class Field>
__aicore__ inline void MeasureRates(Lanes v, typename Lanes::Value* of_a, typename Lanes::Value* of_b,
                                    typename Lanes::Mask& idle, const typename Lanes::Value& area,
                                    const Box<Field>& a, const Box<Field>& b,
                                    const typename Lanes::Value& incoming, const BoxLayout& layout,
                                    Measure measure) {
  auto shared = v.Even(), weight = v.Even(), share = v.Even();
  auto height = v.Odd(), sum = v.Odd(), whole = v.Odd();
  if (layout.volume) {
    HeightRates(v, height, of_a, of_b, a, b, ZIsBottom(layout));
    v.Mul(shared, area, height);
  }
  v.Min(whole, a.size, b.size);
  v.Add(sum, a.size, b.size);
  v.EqualTo(idle, incoming, 0.0f);
  v.Min(shared, layout.volume ? shared : area, whole);
  v.Axpy(shared, sum, 0.0f);  // NaN for a box that is not finite.

  if (measure == Measure::kIou) {
    v.Sub(whole, sum, shared);
    v.Copy(share, b.size);
    v.Div(weight, incoming, whole);
    v.Div(whole, sum, whole);
    v.Div(share, share, sum);
    v.Mul(weight, weight, whole);
  } else {
    if (measure == Measure::kIof) {
      v.Copy(whole, a.size);
      v.Div(weight, incoming, whole);
    } else {
      v.Muls(weight, incoming, 1 / (kBoxScale * kBoxScale * (layout.volume ? kBoxScale : 1.0f)));
    }
    v.Axpy(weight, sum, 0.0f);
  }
  v.Select(shared, idle, incoming, shared);
  v.EqualTo(idle, shared, 0.0f);

  CountOwnSizes<kStretchX, kStretchY>(v, of_a, of_b, area, share, measure);
  if (layout.volume) {
    CountOwnSizes<kStretchZ>(v, of_a, of_b, height, share, measure);
    v.Mul(whole, weight, area);
    v.Mul(weight, weight, height);
    Weigh<kShiftZ, kStretchZ>(v, of_b, whole);
    Weigh<kStretchZ>(v, of_a, whole);
    v.Clear(idle, of_b[kShiftZ], of_b[kStretchZ], of_a[kStretchZ]);
    of_a[kShiftZ] = of_b[kShiftZ];
  }
  Weigh<kShiftX, kShiftY, kStretchX, kStretchY, kSpin>(v, of_b, weight);
  Weigh<kStretchX, kStretchY, kSpin>(v, of_a, weight);
  v.Clear(idle, of_b[kShiftX], of_b[kShiftY], of_b[kStretchX], of_b[kStretchY], of_b[kSpin], of_a[kStretchX],
          of_a[kStretchY], of_a[kSpin]);
  of_a[kShiftX] = of_b[kShiftX];
  of_a[kShiftY] = of_b[kShiftY];
}

// Replaces the two columns of one axis, a position and a side or two corners, by their gradients.
template <class Lanes>
__aicore__ inline void AxisGradient(Lanes v, typename Lanes::Value& first, typename Lanes::Value& second,
                                    const typename Lanes::Value& shift, const typename Lanes::Value& stretch,
                                    typename Lanes::Scalar sign, bool corners, bool first_is_bottom) {
  auto growth = v.Odd(), lift = v.Even();
  auto unmoved = v.NewMask(), negative = v.NewMask();
  if (corners) v.Sub(second, second, first);
  v.EqualTo(unmoved, stretch, 0.0f);
  v.Div(growth, stretch, second);
  v.Select(growth, unmoved, stretch, growth);  // The side may be 0 or NaN there.
  v.Muls(growth, growth, sign);
  v.Muls(first, shift, sign * (corners ? kBoxScale / 2 : kBoxScale));
  if (corners) {
    v.Add(second, first, growth);
    v.Sub(first, first, growth);
  } else if (first_is_bottom) {
    // The centre rises by half of what the side's length gains.
    v.LessThan(negative, second, 0.0f);
    v.Muls(lift, first, -0.5f);
    v.Muls(second, first, 0.5f);
    v.Select(second, negative, lift, second);
    v.Add(second, second, growth);
  } else {
    v.Copy(second, growth);
  }
}

// Replaces the 5 or 7 `columns` of a box by their gradients. `sums` are its rates, summed over its pairs.
template <class Lanes>
__aicore__ inline void ColumnGradients(Lanes v, typename Lanes::Value* columns,
                                       const typename Lanes::Value* sums, bool is_a,
                                       const BoxLayout& layout) {
  using Scalar = typename Lanes::Scalar;
  const Scalar sign = is_a ? -1.0f : 1.0f;
  const uint32_t axes = layout.has_z ? 3 : 2;
  auto& angle = columns[2 * axes];

  Xy<typename Lanes::Value> stretch{v.Even(), v.Even()};
  auto upright = v.NewMask();
  QuarterTurns(v, stretch.x, upright, stretch.y, angle, layout.degrees, !layout.clockwise);
  v.Select(stretch.x, upright, sums[kStretchX], sums[kStretchY]);
  v.Select(stretch.y, upright, sums[kStretchY], sums[kStretchX]);
  AxisGradient(v, columns[0], columns[axes], sums[kShiftX], stretch.x, sign, layout.corners, false);
  AxisGradient(v, columns[1], columns[axes + 1], sums[kShiftY], stretch.y, sign, layout.corners, false);
  if (layout.volume) {
    AxisGradient(v, columns[2], columns[5], sums[kShiftZ], sums[kStretchZ], sign, layout.corners,
                 layout.bottom);
  } else if (layout.has_z) {
    v.Fill(columns[2], 0.0f);
    v.Fill(columns[5], 0.0f);
  }
  const Scalar unit = layout.degrees ? AngleConstants<Scalar>::kRadiansPerDegree : 1.0f;
  v.Muls(angle, sums[kSpin], layout.clockwise ? sign * unit : -sign * unit);
}

}  // namespace cannery
