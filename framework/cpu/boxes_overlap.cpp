#include "box/pair_matrix.h"
#include "box/simd_box.h"
#include "boxes_overlap_call.h"

namespace cannery::boxes_overlap {
namespace {

template <class T>
void RunAs(const Call& call, int threads) {
  const Measurer<T, OverlapFormula> measurer({LayoutOf(call), MeasureOf(call.mode)});
  const ShapeList<T> a(call.a), b(call.b);
  call.aligned ? WriteAligned(measurer, a, b, call.out.As<T>(), threads)
               : WritePairMatrix(measurer, a, b, call.out.As<T>(), threads);
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::boxes_overlap
