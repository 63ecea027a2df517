// The loops around the formulas of the gradient.
#pragma once

#include "framework/cpu/common/simd.h"
#include "op_host/boxes/box_call.h"
#include "op_kernel/formulas/box_measure.h"
#include "prepared_shapes.h"
#include "simd_box.h"

namespace cannery {

// The summed derivatives of one register of boxes.
template <class T>
struct GradGroup {
  // This clears one register at a time. For the whole array, the compiler would use a string instruction
  // that is slow to start.
  CANNERY_INLINE GradGroup() {
#pragma GCC unroll 7
    for (simd::Vector<T>& grad : grads) grad = simd::Vector<T>{};
  }

  simd::Vector<T> grads[kVolumeGrads];
};

// One side of a run of pairs. With a step of 1, each register of pairs has its own boxes and sums. With a
// step of 0, all share the first.
template <class T>
struct PairSide {
  const Box<simd::Vector<T>>* boxes;
  GradGroup<T>* sums;
  int step;
};

template <class T>
class BoxDifferentiator {
 public:
  explicit BoxDifferentiator(const MeasureFormula& formula) : formula_(formula) {}

  const MeasureFormula& formula() const { return formula_; }
  int grad_count() const { return GradsOf(formula_.layout); }

  // Adds the derivatives of `count` pairs to the sums of both sides.
  // Pair k has the gradient grad_out[k * stride].
  void AddGrads(PairSide<T> a, PairSide<T> b, const T* grad_out, int64_t stride, int64_t count) const;

  // The gradients of `count` boxes, as the user gave them, from their sums.
  void WriteGradients(T* gradients, const T* boxes, const GradGroup<T>* sums, int64_t count, bool is_a) const;

 private:
  MeasureFormula formula_;
};

}  // namespace cannery
