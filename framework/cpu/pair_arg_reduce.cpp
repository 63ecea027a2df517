#include "pair/pair_rules.h"
#include "pair_arg_reduce_call.h"

namespace cannery::pair_arg_reduce {
namespace {

enum Operand { kA, kB, kAIndex, kBIndex, kOut, kOutIndex };

template <class T, bool kLargest, class Value, class Index>
CANNERY_INLINE void Merge(Value* __restrict out, Index* __restrict out_index, const Value* a,
                          const Index* a_index, const Value* b, const Index* b_index, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const bool a_wins = FirstWins<T, kLargest>(a[i], b[i]);
    out[i] = a_wins ? a[i] : b[i];
    // A second ?: would become a branch, and the loop would not vectorise.
    out_index[i] = b_index[i] ^ ((a_index[i] ^ b_index[i]) & -static_cast<Index>(a_wins));
  }
}

template <class T, class Index, bool kLargest>
void Choose(const Call& call, int threads) {
  using Value = Stored<T>;
  const Operands operands = {&call.a, &call.b, &call.a_index, &call.b_index, &call.out, &call.out_index};
  ForEachRun(operands, threads, [](const RowRun& run) {
    const Value *a = run.Start<Value>(kA), *b = run.Start<Value>(kB);
    const Index *a_index = run.Start<Index>(kAIndex), *b_index = run.Start<Index>(kBIndex);
    Value* out = run.Start<Value>(kOut);
    Index* out_index = run.Start<Index>(kOutIndex);
    Sweep<std::max(simd::kLanes<Value>, simd::kLanes<Index>)>(
        run, Paired(run, kA, kB), [&](int64_t i, auto lanes) {
          Merge<T, kLargest>(out + i, out_index + i, a + i, a_index + i, b + i, b_index + i, lanes);
        });
    CopyUnpaired<Value>(run, kA, kB, kOut);
    CopyUnpaired<Index>(run, kAIndex, kBIndex, kOutIndex);
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  WithValueType(call.a.type, [&](auto value) {
    WithIntegerType(call.a_index.type, [&](auto index) {
      using T = decltype(value);
      using Index = decltype(index);
      call.reduction == Reduction::kMax ? Choose<T, Index, true>(call, threads)
                                        : Choose<T, Index, false>(call, threads);
    });
  });
  return Status::Ok();
}

}  // namespace cannery::pair_arg_reduce
