// The gradient of BoxOverlap, in two steps. MeasureGrads gives the derivatives of each pair, which the caller
// sums for each box. ColumnGradients turns a box's sums into the gradient of its columns.
// docs/gradients.md has the equations.
#pragma once

#include "box_edges.h"

namespace cannery {

template <BoxGrad kFirst, BoxGrad... kOthers, class Lanes>
__aicore__ inline void ScaleGrads(const Lanes& v, typename Lanes::Value* grads,
                                  const typename Lanes::Value& weight) {
  v.Mul(grads[kFirst], grads[kFirst], weight);
  (v.Also().Mul(grads[kOthers], grads[kOthers], weight), ...);
}

// The derivatives by a side have a second term. For IoU it comes from the box's own share of the union. For
// a, it also removes the shared size that AreaGrads and HeightGrads add. For IoF the term is 0.
template <BoxGrad kSide, BoxGrad... kOthers, class Lanes>
__aicore__ inline void SubtractSizeTerm(Lanes& v, typename Lanes::Value* grad_a,
                                        typename Lanes::Value* grad_b, const typename Lanes::Value& term,
                                        Measure measure) {
  if (measure == Measure::kIof) return;
  v.Sub(grad_a[kSide], grad_a[kSide], term);
  (v.Also().Sub(grad_a[kOthers], grad_a[kOthers], term), ...);
  if (measure == Measure::kOverlap) return;
  v.Also().Sub(grad_b[kSide], grad_b[kSide], term);
  (v.Also().Sub(grad_b[kOthers], grad_b[kOthers], term), ...);
}

// `weight` is `grad_out` times the measure's derivative by the shared size. `size_weight` times the shared
// size is the term of SubtractSizeTerm. Both are NaN where `size_sum`, the sum of the boxes' sizes, is NaN.
template <class Lanes, class Field>
__aicore__ inline void FindWeights(Lanes v, typename Lanes::Value& weight, typename Lanes::Value& size_weight,
                                   const typename Lanes::Value& grad_out, const typename Lanes::Value& shared,
                                   const typename Lanes::Value& size_sum, const Box<Field>& a,
                                   const Box<Field>& b, bool volume, Measure measure) {
  auto divisor = v.Odd(), one = v.Even(), grad_over_union = v.Odd();
  if (measure == Measure::kIou) {
    auto& inverse_union = divisor;
    v.Sub(divisor, size_sum, shared);
    v.Also().Fill(one, 1.0f);
    v.Div(inverse_union, one, divisor);
    v.Mul(grad_over_union, grad_out, inverse_union);
    v.Also().Mul(weight, size_sum, inverse_union);
    v.Also().Mul(size_weight, b.size, inverse_union);
    v.Mul(weight, weight, grad_over_union);
    v.Also().Mul(size_weight, size_weight, grad_over_union);
    return;
  }
  if (measure == Measure::kIof) {
    v.Copy(divisor, a.size);
    v.Div(weight, grad_out, divisor);
  } else {
    v.Muls(weight, grad_out, SizeUnit(volume));
  }
  v.Axpy(weight, size_sum, 0.0f);
  v.Copy(size_weight, weight);
}

// Turns the results of AreaGrads and SharedArea into the derivatives of BoxOverlap, times `grad_out`.
// `grad_b` ends with b's and `grad_a` with minus a's; on the NPU the two then share their tiles of kByX, kByY
// and kByZ. `no_grad` marks the pairs that share nothing or whose `grad_out` is 0. Their derivatives are 0,
// whatever the boxes hold.
template <class Lanes, class Field>
__aicore__ inline void MeasureGrads(Lanes v, typename Lanes::Value* grad_a, typename Lanes::Value* grad_b,
                                    typename Lanes::Mask& no_grad, const typename Lanes::Value& area,
                                    const Box<Field>& a, const Box<Field>& b,
                                    const typename Lanes::Value& grad_out, const BoxLayout& layout,
                                    Measure measure) {
  auto shared = v.Even(), weight = v.Even(), size_weight = v.Even(), height_weight = v.Even(),
       size_sum = v.Odd(), height = v.Odd();
  if (layout.volume) {
    HeightGrads(v, height, grad_a, grad_b, a, b, ZIsBottom(layout));
    v.Mul(shared, area, height);
  }
  auto &smaller_size = size_weight, &zero_if_no_grad = shared;
  auto& grad_out_is_zero = no_grad;
  v.Min(smaller_size, a.size, b.size);
  v.Also().Add(size_sum, a.size, b.size);
  v.Also().EqualTo(grad_out_is_zero, grad_out, 0.0f);
  v.Min(shared, layout.volume ? shared : area, smaller_size);
  v.Axpy(shared, size_sum, 0.0f);  // This gives NaN for a box that is not finite.
  FindWeights(v, weight, size_weight, grad_out, shared, size_sum, a, b, layout.volume, measure);
  v.Select(zero_if_no_grad, grad_out_is_zero, grad_out, shared);
  v.EqualTo(no_grad, zero_if_no_grad, 0.0f);

  // The products are ordered so that, for identical boxes, both terms of a side round alike and cancel.
  if (layout.volume) {
    auto& height_term = shared;
    v.Mul(height_weight, weight, area);
    v.Also().Mul(height_term, size_weight, area);
    v.Mul(weight, weight, height);
    v.Also().Mul(size_weight, size_weight, height);
    v.Also().Mul(height_term, height_term, height);
    ScaleGrads<kByZ, kByLogHeight>(v.Also(), grad_b, height_weight);
    ScaleGrads<kByLogHeight>(v.Also(), grad_a, height_weight);
    SubtractSizeTerm<kByLogHeight>(v, grad_a, grad_b, height_term, measure);
    v.Clear(no_grad, grad_b[kByZ], grad_b[kByLogHeight], grad_a[kByLogHeight]);
    grad_a[kByZ] = grad_b[kByZ];
  }
  auto& side_term = size_weight;
  v.Mul(side_term, size_weight, area);
  ScaleGrads<kByX, kByY, kByLogSideX, kByLogSideY, kByAngle>(v.Also(), grad_b, weight);
  ScaleGrads<kByLogSideX, kByLogSideY, kByAngle>(v.Also(), grad_a, weight);
  SubtractSizeTerm<kByLogSideX, kByLogSideY>(v, grad_a, grad_b, side_term, measure);
  v.Clear(no_grad, grad_b[kByX], grad_b[kByY], grad_b[kByLogSideX], grad_b[kByLogSideY], grad_b[kByAngle],
          grad_a[kByLogSideX], grad_a[kByLogSideY], grad_a[kByAngle]);
  grad_a[kByX] = grad_b[kByX];
  grad_a[kByY] = grad_b[kByY];
}

// Replaces the two columns of one axis by their gradients. They hold a position and a side, or two corners.
template <class Lanes>
__aicore__ inline void AxisGradient(Lanes v, typename Lanes::Value& first, typename Lanes::Value& second,
                                    const typename Lanes::Value& by_position,
                                    const typename Lanes::Value& by_log_side, typename Lanes::Scalar sign,
                                    bool corners, bool first_is_bottom) {
  auto by_side = v.Odd(), minus_half = v.Even();
  auto is_zero = v.NewMask(), is_negative = v.NewMask();
  auto& side = second;
  if (corners) v.Sub(side, second, first);
  v.EqualTo(is_zero, by_log_side, 0.0f);
  v.Also().Div(by_side, by_log_side, side);
  v.Select(by_side, is_zero, by_log_side, by_side);  // A gradient of 0 stays 0, even for a side of 0 or NaN.
  v.Muls(by_side, by_side, sign);
  v.Also().Muls(first, by_position, sign * (corners ? kBoxScale / 2 : kBoxScale));
  if (corners) {
    v.Add(second, first, by_side);
    v.Sub(first, first, by_side);
  } else if (first_is_bottom) {
    // With the bottom fixed, the centre rises by half of what the side gains in length.
    v.LessThan(is_negative, side, 0.0f);
    v.Also().Muls(minus_half, first, -0.5f);
    v.Muls(second, first, 0.5f);
    v.Select(second, is_negative, minus_half, second);
    v.Add(second, second, by_side);
  } else {
    v.Copy(second, by_side);
  }
}

// Replaces the `columns` of a box by their gradients. `sums` holds its derivatives from MeasureGrads,
// summed over its pairs.
template <class Lanes>
__aicore__ inline void ColumnGradients(Lanes v, typename Lanes::Value* columns,
                                       const typename Lanes::Value* sums, bool is_a,
                                       const BoxLayout& layout) {
  using Scalar = typename Lanes::Scalar;
  const Scalar sign = is_a ? -1.0f : 1.0f;
  if (layout.upright) {
    AxisGradient(v, columns[0], columns[2], sums[kByX], sums[kByLogSideX], sign, true, false);
    AxisGradient(v, columns[1], columns[3], sums[kByY], sums[kByLogSideY], sign, true, false);
    return;
  }
  const uint32_t axes = layout.has_z ? 3 : 2;
  auto& angle = columns[2 * axes];

  // PrepareBox swapped the sides of a box that is turned by an odd number of quarters. This swaps them back.
  auto quarters = v.Even(), spare = v.Even();
  auto even_quarters = v.NewMask();
  QuarterTurns(v, quarters, even_quarters, spare, angle, layout.degrees, !layout.clockwise);
  auto &by_log_dx = quarters, &by_log_dy = spare;
  v.Select(by_log_dx, even_quarters, sums[kByLogSideX], sums[kByLogSideY]);
  v.Select(by_log_dy, even_quarters, sums[kByLogSideY], sums[kByLogSideX]);
  AxisGradient(v, columns[0], columns[axes], sums[kByX], by_log_dx, sign, layout.corners, false);
  AxisGradient(v, columns[1], columns[axes + 1], sums[kByY], by_log_dy, sign, layout.corners, false);
  if (layout.volume) {
    AxisGradient(v, columns[2], columns[5], sums[kByZ], sums[kByLogHeight], sign, layout.corners,
                 layout.bottom);
  } else if (layout.has_z) {
    v.Fill(columns[2], 0.0f);
    v.Also().Fill(columns[5], 0.0f);
  }
  const Scalar unit = layout.degrees ? AngleConstants<Scalar>::kRadiansPerDegree : 1.0f;
  v.Muls(angle, sums[kByAngle], layout.clockwise ? sign * unit : -sign * unit);
}

}  // namespace cannery
