#include "box/pairwise_gradient.h"
#include "boxes_overlap_grad_call.h"
#include "op_host/boxes/box_call.h"
#include "op_host/boxes/grad_out_view.h"

namespace cannery::boxes_overlap_grad {
namespace {

constexpr int64_t kAlignedPairsPerTask = 1 << 14;
constexpr int kAlignedGroups = 4;  // With so few, reading, computing and writing overlap.

// At most kAlignedGroups registers of pairs.
template <class T>
void DifferentiateAligned(const BoxDifferentiator<T>& differentiator, const GradientSide<T>& a,
                          const GradientSide<T>& b, Span pairs, const T* grad_out, int64_t stride) {
  Box<simd::Vector<T>> a_boxes[kAlignedGroups], b_boxes[kAlignedGroups];
  PrepareGroups(a_boxes, a.boxes + pairs.first * a.columns, pairs.count, differentiator.formula().a_shape());
  PrepareGroups(b_boxes, b.boxes + pairs.first * b.columns, pairs.count, differentiator.formula().a_shape());
  GradGroup<T> of_a[kAlignedGroups], of_b[kAlignedGroups];
  differentiator.AddGrads({a_boxes, of_a, 1}, {b_boxes, of_b, 1}, grad_out, stride, pairs.count);
  a.Write(differentiator, pairs, of_a);
  b.Write(differentiator, pairs, of_b);
}

template <class T>
void RunAs(const Call& call, int threads) {
  const BoxDifferentiator<T> differentiator(MeasureFormula{{LayoutOf(call), AnyMeasureOf(call.mode)}});
  const GradientSide<T> a(call.a, call.a_grad, true), b(call.b, call.b_grad, false);
  const GradOutView view = ViewOfGradOut(call.grad, call.aligned);
  const T* grad_out = call.grad.As<T>();
  if (!call.aligned) {
    return PairwiseGradient<T>(differentiator, a, b, BatchesOf(call.a), grad_out, view).Run(threads);
  }
  const int64_t row = view.columns;
  ParallelFor(threads, Numel(call.grad.shape), kAlignedPairsPerTask, [&](int64_t first, int64_t end) {
    while (first < end) {
      const int64_t count =
          std::min<int64_t>({kAlignedGroups * simd::kLanes<T>, end - first, row - first % row});
      DifferentiateAligned(differentiator, a, b, {first, count},
                           grad_out + OffsetOf(view, first / row, 0, first % row), view.column_stride);
      first += count;
    }
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::boxes_overlap_grad
