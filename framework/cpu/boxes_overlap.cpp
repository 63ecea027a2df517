#include "box/overlap_formulas.h"
#include "box/pair_matrix.h"
#include "boxes_overlap_call.h"
#include "op_kernel/formulas/box_measure.h"

namespace cannery::boxes_overlap {
namespace {

template <class T, class Formula>
void RunAs(const Call& call, const Formula& formula, int threads) {
  const Measurer<T, Formula> measurer(formula);
  const ShapeList<T> a(call.a), b(call.b);
  call.aligned ? WriteAligned(measurer, a, b, call.out.As<T>(), threads)
               : WritePairMatrix(measurer, a, b, call.out.As<T>(), threads);
}

}  // namespace

Status Run(const Call& call, int threads) {
  const auto run = [&](const auto& formula) {
    call.a.type == DType::kFloat64 ? RunAs<double>(call, formula, threads)
                                   : RunAs<float>(call, formula, threads);
  };
  const Measure measure = AnyMeasureOf(call.mode);
  HasPenalty(measure) ? run(MeasureFormula{{LayoutOf(call), measure}})
                      : WithOverlapFormula(LayoutOf(call), measure, run);
  return Status::Ok();
}

}  // namespace cannery::boxes_overlap
