// The gradient of BoxOverlap in two steps: the rates of each pair, which the caller sums for each box, and
// then the gradient of a box's columns from its sums.
#pragma once

#include "box_edges.h"

namespace cannery {

template <Rate... kRates, class Lanes>
__aicore__ inline void Weigh(Lanes& v, typename Lanes::Value* rates, const typename Lanes::Value& weight) {
  (v.Mul(rates[kRates], rates[kRates], weight), ...);
}

// Takes `own` off stretches that are already weighed: for IoU, what the boxes' own sizes do to the union, and
// for the overlap, what a's have too much. For IoF these two cancel.
template <Rate... kStretches, class Lanes>
__aicore__ inline void CountOwnSizes(Lanes& v, typename Lanes::Value* of_a, typename Lanes::Value* of_b,
                                     const typename Lanes::Value& own, Measure measure) {
  if (measure != Measure::kIof) (v.Sub(of_a[kStretches], of_a[kStretches], own), ...);
  if (measure == Measure::kIou) (v.Sub(of_b[kStretches], of_b[kStretches], own), ...);
}

// `weight` is `incoming` times the measure's derivative by the shared size, and `own` times
// that size is for CountOwnSizes.
// `sum` is that of the boxes' sizes. Where it is NaN, so is the weight.
template <class Lanes, class Field>
__aicore__ inline void FindWeights(Lanes v, typename Lanes::Value& weight, typename Lanes::Value& own,
                                   const typename Lanes::Value& incoming, const typename Lanes::Value& shared,
                                   const typename Lanes::Value& sum, const Box<Field>& a, const Box<Field>& b,
                                   bool volume, Measure measure) {
  auto whole = v.Odd(), one = v.Even(), part = v.Odd();
  if (measure == Measure::kIou) {
    v.Sub(whole, sum, shared);
    v.Fill(one, 1.0f);
    v.Div(whole, one, whole);
    v.Mul(part, incoming, whole);
    v.Mul(weight, sum, whole);
    v.Mul(own, b.size, whole);
    v.Mul(weight, weight, part);
    v.Mul(own, own, part);
    return;
  }
  if (measure == Measure::kIof) {
    v.Copy(whole, a.size);
    v.Div(weight, incoming, whole);
  } else {
    v.Muls(weight, incoming, SizeUnit(volume));
  }
  v.Axpy(weight, sum, 0.0f);
  v.Copy(own, weight);
}

// Turns what AreaRates and SharedArea gave into the rates of BoxOverlap times `incoming`. b's are in `of_b`,
// and a's, negated, in `of_a`, whose shifts become other names for b's. `idle` marks the pairs that share
// nothing or have an `incoming` of 0. Their rates are 0, whatever the boxes hold.
template <class Lanes, class Field>
__aicore__ inline void MeasureRates(Lanes v, typename Lanes::Value* of_a, typename Lanes::Value* of_b,
                                    typename Lanes::Mask& idle, const typename Lanes::Value& area,
                                    const Box<Field>& a, const Box<Field>& b,
                                    const typename Lanes::Value& incoming, const BoxLayout& layout,
                                    Measure measure) {
  auto shared = v.Even(), weight = v.Even(), own = v.Even(), height_weight = v.Even(), sum = v.Odd(),
       height = v.Odd();
  if (layout.volume) {
    HeightRates(v, height, of_a, of_b, a, b, ZIsBottom(layout));
    v.Mul(shared, area, height);
  }
  v.Min(own, a.size, b.size);
  v.Add(sum, a.size, b.size);
  v.EqualTo(idle, incoming, 0.0f);
  v.Min(shared, layout.volume ? shared : area, own);
  v.Axpy(shared, sum, 0.0f);  // NaN for a box that is not finite.
  FindWeights(v, weight, own, incoming, shared, sum, a, b, layout.volume, measure);
  v.Select(shared, idle, incoming, shared);
  v.EqualTo(idle, shared, 0.0f);

  // For identical boxes the two terms of a stretch round alike, and so cancel.
  if (layout.volume) {
    v.Mul(height_weight, weight, area);
    v.Mul(shared, own, area);
    v.Mul(weight, weight, height);
    v.Mul(own, own, height);
    v.Mul(shared, shared, height);
    Weigh<kShiftZ, kStretchZ>(v, of_b, height_weight);
    Weigh<kStretchZ>(v, of_a, height_weight);
    CountOwnSizes<kStretchZ>(v, of_a, of_b, shared, measure);
    v.Clear(idle, of_b[kShiftZ], of_b[kStretchZ], of_a[kStretchZ]);
    of_a[kShiftZ] = of_b[kShiftZ];
  }
  v.Mul(own, own, area);
  Weigh<kShiftX, kShiftY, kStretchX, kStretchY, kSpin>(v, of_b, weight);
  Weigh<kStretchX, kStretchY, kSpin>(v, of_a, weight);
  CountOwnSizes<kStretchX, kStretchY>(v, of_a, of_b, own, measure);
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
