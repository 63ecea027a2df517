#include "box/matcher.h"
#include "box/overlap_formulas.h"
#include "match_boxes_call.h"

namespace cannery::match_boxes {
namespace {

template <class T>
void RunAs(const Call& call, int threads) {
  const ShapeList<T> a(call.a), b(call.b);
  BestMatches<T> of_a(call.a_best, call.a_index, call.a_labels, b.count > 0);
  BestMatches<T> of_b(call.b_best, call.b_index, call.b_labels, a.count > 0);
  WithOverlapFormula(LayoutOf(call), MeasureOf(call.mode),
                     [&](auto formula) { Matcher(formula, a, b, of_a, of_b).Run(threads); });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::match_boxes
