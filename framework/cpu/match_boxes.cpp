#include "box/matcher.h"
#include "box/simd_box.h"
#include "match_boxes_call.h"

namespace cannery::match_boxes {
namespace {

template <class T>
void RunAs(const Call& call, int threads) {
  const ShapeList<T> a(call.a), b(call.b);
  BestMatches<T> of_a(call.a_best, call.a_index, b.count > 0), of_b(call.b_best, call.b_index, a.count > 0);
  Matcher(OverlapFormula{FootprintLayout(call), MeasureOf(call.mode)}, a, b, of_a, of_b).Run(threads);
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::match_boxes
