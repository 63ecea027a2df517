#include "box/overlap_formulas.h"
#include "box/pair_finder.h"
#include "overlapping_pairs_call.h"

namespace cannery::overlapping_pairs {
namespace {

template <class T>
void RunAs(const Call& call, int threads) {
  const ShapeList<T> a(call.a), b(call.b);
  const PairLists<T> lists = {call.a_index.As<int64_t>(), call.b_index.As<int64_t>(), call.values.As<T>()};
  const int64_t entries = Numel(call.values.shape);
  FoundPairs<T> found(entries);
  WithOverlapFormula(LayoutOf(call), MeasureOf(call.mode), [&](const auto& formula) {
    FindPairs(found, formula, static_cast<T>(call.threshold), a, b, threads);
  });
  *call.count.As<int64_t>() = found.count();
  if (found.fit()) found.WriteInOrder(lists, a.count, threads);
  const int64_t written = found.fit() ? found.count() : 0;
  std::fill(lists.a_index + written, lists.a_index + entries, -1);
  std::fill(lists.b_index + written, lists.b_index + entries, -1);
  std::fill(lists.values + written, lists.values + entries, 0);
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.a.type == DType::kFloat64 ? RunAs<double>(call, threads) : RunAs<float>(call, threads);
  return Status::Ok();
}

}  // namespace cannery::overlapping_pairs
