// The gradients of GIoU and DIoU: that of the IoU, plus that of the penalty. docs/measures.md has the
// equations.
//
// As in box_gradient.h, `grad_b` collects b's derivatives and `grad_a` minus a's. A `weight` is grad_out
// times the measure's derivative by the quantity that a function differentiates.
#pragma once

#include "box_enclosure.h"
#include "box_gradient.h"

namespace cannery {

// The derivatives of Overhang, times `weight`. An end that is level with a's counts by half.
template <class Lanes, class Value>
__aicore__ inline void OverhangGrads(Lanes& v, Intervals<Value>& grads, Value& spare,
                                     const Intervals<Value>& intervals, const Value& weight) {
  auto &high_end = grads.excess, &low_end = spare;
  v.Add(high_end, intervals.excess, intervals.offset);
  v.Also().Sub(low_end, intervals.excess, intervals.offset);
  HalfSign(v, high_end, high_end);
  HalfSign(v, low_end, low_end);
  v.Sub(grads.offset, high_end, low_end);
  v.Add(grads.excess, high_end, low_end);
  v.Adds(grads.excess, grads.excess, 1.0f);
  v.Mul(grads.excess, grads.excess, weight);
  v.Also().Mul(grads.offset, grads.offset, weight);
}

// Adds `term` to the derivatives kFirst and kFirst + 1, which are for x and y.
template <BoxGrad kFirst, class Lanes>
__aicore__ inline void AddToBoth(Lanes& v, typename Lanes::Value* grads,
                                 const Xy<typename Lanes::Value>& term) {
  v.Add(grads[kFirst], grads[kFirst], term.x);
  v.Also().Add(grads[kFirst + 1], grads[kFirst + 1], term.y);
}

// Differentiates XyLanes::HalfExtents. It adds the derivatives by the sides to `grads`, and gives that by the
// angle in `by_angle`. `half_sign` is the HalfSign of the angle's cosine times its sine.
template <class Lanes, class Field>
__aicore__ inline void AddExtentGrads(Lanes v, typename Lanes::Value* grads, typename Lanes::Value& by_angle,
                                      const Xy<typename Lanes::Value>& weight, const Xy<Field>& half,
                                      const Xy<typename Lanes::Value>& abs_rotation,
                                      const typename Lanes::Value& half_sign) {
  XyLanes<Lanes> xy(v);
  auto by_cos = xy.Odd(), by_sin = xy.Odd(), sums = xy.Odd();
  xy.Mul(by_cos, weight, half);
  xy.Also().Mul(by_sin, Swapped(weight), half);
  v.Add(sums.x, by_sin.x, by_sin.y);
  v.Also().Add(sums.y, by_cos.x, by_cos.y);
  xy.Mul(sums, sums, abs_rotation);
  xy.Also().Mul(by_cos, by_cos, Splat(abs_rotation.x));
  xy.Also().Mul(by_sin, by_sin, Splat(abs_rotation.y));
  v.Sub(by_angle, sums.x, sums.y);
  xy.Also().Add(by_cos, by_cos, by_sin);
  AddToBoth<kByLogSideX>(v, grads, by_cos);
  v.Also().Mul(by_angle, by_angle, half_sign);
  v.Muls(by_angle, by_angle, 2.0f);
}

// Differentiates JointHeight::span.
template <class Lanes, class Field>
__aicore__ inline void AddJointHeightGrads(Lanes v, typename Lanes::Value* grad_a,
                                           typename Lanes::Value* grad_b, const typename Lanes::Value& weight,
                                           const JointHeight<typename Lanes::Value>& height,
                                           const Box<Field>& a, const Box<Field>& b) {
  Intervals<typename Lanes::Value> by{v.Even(), v.Even()};
  auto of_b = v.Even();
  auto& of_a = by.excess;
  OverhangGrads(v, by, of_b, height.z, weight);
  v.Mul(of_b, by.excess, b.half_height);
  v.Axpy(of_a, weight, -2.0f);
  v.Mul(of_a, of_a, a.half_height);
  v.Add(grad_a[kByLogHeight], grad_a[kByLogHeight], of_a);
  v.Also().Add(grad_b[kByLogHeight], grad_b[kByLogHeight], of_b);
  v.Also().Add(grad_b[kByZ], grad_b[kByZ], by.offset);
}

// One box of a pair. `sign` is -1 for a and 1 for b.
template <class Value, class Field>
struct HullSide {
  Value* grads;
  const Xy<Field>& half;
  float sign;
};

// Differentiates the hull's triangles on the sides of the box `own`. `by_offset` is along that box's axes.
template <class Lanes, class Field>
__aicore__ inline void AddTriangleGrads(Lanes v, Xy<typename Lanes::Value>& by_offset,
                                        const HullSide<typename Lanes::Value, Field>& own,
                                        const HullSide<typename Lanes::Value, Field>& other,
                                        const typename Lanes::Value& weight,
                                        const Intervals<Xy<typename Lanes::Value>>& on_own,
                                        const Hull<typename Lanes::Value>& hull) {
  XyLanes<Lanes> xy(v);
  Intervals<Xy<typename Lanes::Value>> by{xy.Even(), by_offset};
  auto side_weight = xy.Odd(), term = xy.Even();
  auto& spare = by.excess;
  xy.Mul(side_weight, Splat(weight), Swapped(own.half));
  Overhang(xy, term, spare, on_own);
  xy.Mul(term, term, side_weight);
  v.Axpy(own.grads[kByLogSideX], term.y, own.sign);
  v.Also().Axpy(own.grads[kByLogSideY], term.x, own.sign);

  OverhangGrads(xy, by, term, on_own, side_weight);
  by_offset = by.offset;  // On the NPU these are the same tiles already.
  auto& cross_terms = side_weight;
  xy.Mul(term, by.excess, own.half);
  xy.Also().Mul(cross_terms, by.offset, Swapped(on_own.offset));
  AddToBoth<kByLogSideX>(v, own.grads, term);
  auto &torque = cross_terms.x, &half_sign = term.x, &by_angle = term.y;
  v.Also().Sub(torque, cross_terms.x, cross_terms.y);
  v.Axpy(own.grads[kByAngle], torque, own.sign);

  v.Also().Mul(half_sign, hull.rotation.x, hull.rotation.y);
  HalfSign(v, half_sign, half_sign);
  AddExtentGrads(v, other.grads, by_angle, by.excess, other.half, hull.abs_rotation, half_sign);
  v.Axpy(own.grads[kByAngle], by_angle, -own.sign);
  v.Also().Axpy(other.grads[kByAngle], by_angle, -own.sign);
}

// Differentiates Hull::area.
template <class Lanes, class Field>
__aicore__ inline void AddHullAreaGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                        const typename Lanes::Value& weight,
                                        const Hull<typename Lanes::Value>& hull, const Box<Field>& a,
                                        const Box<Field>& b) {
  XyLanes<Lanes> xy(v);
  const HullSide<typename Lanes::Value, Field> of_a{grad_a, a.half, -1.0f}, of_b{grad_b, b.half, 1.0f};
  auto by_centre = xy.Even(), along_b = xy.Even();
  auto& of_own_area = by_centre.x;
  v.Mul(of_own_area, weight, a.half.x);
  v.Mul(of_own_area, of_own_area, a.half.y);
  v.Axpy(grad_a[kByLogSideX], of_own_area, -4.0f);
  v.Also().Axpy(grad_a[kByLogSideY], of_own_area, -4.0f);

  AddTriangleGrads(v, by_centre, of_a, of_b, weight, hull.on_a, hull);
  AddTriangleGrads(v, along_b, of_b, of_a, weight, hull.on_b, hull);
  auto rotated = xy.Even(), spare = xy.Odd();
  Rotate(v, rotated, along_b, hull.rotation, spare);
  xy.Add(by_centre, by_centre, rotated);
  Rotate(v, rotated, by_centre, a.heading, spare);
  AddToBoth<kByX>(v, grad_b, rotated);
}

// Differentiates the sum of the two boxes' sizes.
template <class Lanes, class Field>
__aicore__ inline void AddSizeGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                    const typename Lanes::Value& weight, const Box<Field>& a,
                                    const Box<Field>& b, bool volume) {
  auto of_a = v.Even(), of_b = v.Even();
  v.Mul(of_a, weight, a.size);
  v.Also().Mul(of_b, weight, b.size);
  v.Muls(of_a, of_a, -1.0f);
  AddToBoth<kByLogSideX>(v, grad_a, Splat(of_a));
  AddToBoth<kByLogSideX>(v, grad_b, Splat(of_b));
  if (!volume) return;
  v.Add(grad_a[kByLogHeight], grad_a[kByLogHeight], of_a);
  v.Also().Add(grad_b[kByLogHeight], grad_b[kByLogHeight], of_b);
}

// The weights of the three quantities that the GIoU depends on.
template <class Value>
struct GiouWeights {
  Value iou, size_sum, hull;
};

template <class Lanes, class Field>
__aicore__ inline void FindGiouWeights(Lanes v, GiouWeights<typename Lanes::Value>& weights,
                                       const typename Lanes::Value& grad_out,
                                       const typename Lanes::Value& area,
                                       const typename Lanes::Value& hull_size, const Box<Field>& a,
                                       const Box<Field>& b, const BoxLayout& layout) {
  constexpr auto kTiny = kSmallestNormal<typename Lanes::Scalar>;
  auto& shared = weights.iou;
  v.Copy(shared, area);
  if (layout.volume) ExtrudeShared(v, shared, a, b, ZIsBottom(layout));
  auto size_sum = v.Odd(), union_size = v.Even(), divisor = v.Odd(), filled = v.Even();
  v.Add(size_sum, a.size, b.size);
  v.Also().Maxs(divisor, hull_size, kTiny);
  v.Sub(union_size, size_sum, shared);
  v.Adds(size_sum, size_sum, kTiny);  // Unlike Maxs, this keeps a NaN.
  v.Also().Div(filled, union_size, divisor);
  v.Mul(filled, filled, grad_out);
  v.Div(weights.size_sum, filled, size_sum);
  v.Also().Div(weights.hull, filled, divisor);
  v.Mul(weights.iou, weights.size_sum, union_size);
  v.Also().Muls(weights.hull, weights.hull, -1.0f);
  v.Sub(weights.iou, grad_out, weights.iou);
}

template <class Lanes, class Field>
__aicore__ inline void GiouGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                 typename Lanes::Mask& spare_mask, const typename Lanes::Value& area,
                                 const Box<Field>& a, const Box<Field>& b,
                                 const typename Lanes::Value& grad_out, const BoxLayout& layout) {
  const auto hull = TakeHull(v, a, b, layout);
  GiouWeights<typename Lanes::Value> weights{v.Even(), v.Odd(), v.Odd()};
  FindGiouWeights(v, weights, grad_out, area, hull.size, a, b, layout);
  MeasureGrads(v, grad_a, grad_b, spare_mask, area, a, b, weights.iou, layout, Measure::kIou);
  AddSizeGrads(v, grad_a, grad_b, weights.size_sum, a, b, layout.volume);
  if (layout.volume) {
    auto& height_weight = weights.size_sum;
    v.Mul(height_weight, weights.hull, hull.area);
    v.Mul(weights.hull, weights.hull, hull.height.span);
    AddJointHeightGrads(v, grad_a, grad_b, height_weight, hull.height, a, b);
  }
  AddHullAreaGrads(v, grad_a, grad_b, weights.hull, hull, a, b);
}

// Differentiates half the sides of the upright rectangle around one box.
template <class Lanes, class Field>
__aicore__ inline void AddUprightGrads(Lanes v, typename Lanes::Value* grads,
                                       const Xy<typename Lanes::Value>& weight, const Box<Field>& box) {
  auto abs_heading = XyLanes<Lanes>(v).Even();
  auto half_sign = v.Odd(), by_angle = v.Even();
  AbsHeading(v, abs_heading, box);
  v.Also().Copy(half_sign, box.heading.y);
  HalfSign(v, half_sign, half_sign);
  AddExtentGrads(v, grads, by_angle, weight, box.half, abs_heading, half_sign);
  v.Add(grads[kByAngle], grads[kByAngle], by_angle);
}

// Adds the derivatives of DIoU's penalty.
template <class Lanes, class Field>
__aicore__ inline void AddDistanceGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                        const Box<Field>& a, const Box<Field>& b,
                                        const typename Lanes::Value& grad_out, const BoxLayout& layout) {
  XyLanes<Lanes> xy(v);
  auto hull = TakeUprightHull(v, a, b, layout);
  // The weight of an offset or a side is its length over the squared diagonal, times offset_factor or
  // side_factor. Dividing first gives 0 where the diagonal is 0.
  auto offset_factor = v.Odd();
  auto& side_factor = hull.squared_distance;
  const auto& divisor = hull.squared_diagonal;
  v.Div(side_factor, hull.squared_distance, divisor);
  v.Also().Muls(offset_factor, grad_out, 2.0f);
  v.Mul(side_factor, side_factor, offset_factor);
  v.Muls(offset_factor, offset_factor, -1.0f);

  Intervals<Xy<typename Lanes::Value>> by{xy.Even(), xy.Even()};
  auto term = xy.Odd();
  auto& side_weight = hull.sides;
  if (layout.volume) {
    Xy<typename Lanes::Value> along_z{hull.height.z.offset, hull.height.span};
    xy.Div(term, along_z, Splat(divisor));
    xy.Mul(term, term, Xy<typename Lanes::Value>{offset_factor, side_factor});
    v.Add(grad_b[kByZ], grad_b[kByZ], term.x);
    AddJointHeightGrads(v, grad_a, grad_b, term.y, hull.height, a, b);
  }
  xy.Div(side_weight, hull.sides, Splat(divisor));
  xy.Mul(side_weight, side_weight, Splat(side_factor));
  OverhangGrads(xy, by, term, hull.xy, side_weight);
  xy.Div(term, hull.xy.offset, Splat(divisor));
  xy.Mul(term, term, Splat(offset_factor));
  xy.Add(term, term, by.offset);
  AddToBoth<kByX>(v, grad_b, term);
  AddUprightGrads(v, grad_b, by.excess, b);
  xy.Axpy(by.excess, side_weight, -2.0f);
  AddUprightGrads(v, grad_a, by.excess, a);
}

// As MeasureGrads, for GIoU and DIoU. Here `no_grad` marks only the pairs whose `grad_out` is 0.
template <class Lanes, class Field>
__aicore__ inline void PenalisedIouGrads(Lanes v, typename Lanes::Value* grad_a,
                                         typename Lanes::Value* grad_b, typename Lanes::Mask& no_grad,
                                         const typename Lanes::Value& area, const Box<Field>& a,
                                         const Box<Field>& b, const typename Lanes::Value& grad_out,
                                         const BoxLayout& layout, Measure measure) {
  if (measure == Measure::kGiou) {
    GiouGrads(v, grad_a, grad_b, no_grad, area, a, b, grad_out, layout);
  } else {
    MeasureGrads(v, grad_a, grad_b, no_grad, area, a, b, grad_out, layout, Measure::kIou);
    AddDistanceGrads(v, grad_a, grad_b, a, b, grad_out, layout);
  }
  v.EqualTo(no_grad, grad_out, 0.0f);
  v.Clear(no_grad, grad_b[kByX], grad_b[kByY], grad_b[kByLogSideX], grad_b[kByLogSideY], grad_b[kByAngle],
          grad_a[kByLogSideX], grad_a[kByLogSideY], grad_a[kByAngle]);
  grad_a[kByX] = grad_b[kByX];
  grad_a[kByY] = grad_b[kByY];
  if (!layout.volume) return;
  v.Clear(no_grad, grad_b[kByZ], grad_b[kByLogHeight], grad_a[kByLogHeight]);
  grad_a[kByZ] = grad_b[kByZ];
}

}  // namespace cannery
