#include <functional>

#include "pair/pair_rules.h"
#include "pair_reduce_call.h"

namespace cannery::pair_reduce {
namespace {

// Calls merge(out, a, b, lanes) on each kLanes elements that both inputs have, and on what is left of them.
template <class T, int64_t kLanes, class Merge>
void ForEachPair(const Call& call, int threads, Merge merge) {
  ForEachRun({&call.a, &call.b, &call.out}, threads, [merge](const RowRun& run) {
    const T *a = run.Start<T>(0), *b = run.Start<T>(1);
    T* out = run.Start<T>(2);
    Sweep<kLanes>(run, Paired(run, 0, 1),
                  [&](int64_t first, auto lanes) { merge(out + first, a + first, b + first, lanes); });
    CopyUnpaired<T>(run, 0, 1, 2);
  });
}

template <class T, class Operation>
void Combine(const Call& call, int threads, Operation operation) {
  if constexpr (kIsHalf<T>) {
    ForEachPair<T, simd::kLanes<float>>(
        call, threads, [operation](T* out, const T* a, const T* b, auto lanes) {
          StoreNarrow(out, operation(LoadWide(a, lanes), LoadWide(b, lanes)), lanes);
        });
  } else {
    using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
    ForEachPair<T, simd::kLanes<T>>(call, threads,
                                    [operation](T* __restrict out, const T* a, const T* b, auto lanes) {
                                      for (int64_t i = 0; i < lanes; ++i)
                                        out[i] = static_cast<T>(operation(Wrapping(a[i]), Wrapping(b[i])));
                                    });
  }
}

template <class T, bool kLargest>
void Choose(const Call& call, int threads) {
  using Value = Stored<T>;
  ForEachPair<Value, simd::kLanes<T>>(call, threads,
                                      [](Value* __restrict out, const Value* a, const Value* b, auto lanes) {
                                        for (int64_t i = 0; i < lanes; ++i)
                                          out[i] = FirstWins<T, kLargest>(a[i], b[i]) ? a[i] : b[i];
                                      });
}

}  // namespace

Status Run(const Call& call, int threads) {
  WithValueType(call.a.type, [&](auto type) {
    using T = decltype(type);
    switch (call.reduction) {
      case Reduction::kSum:
        return Combine<T>(call, threads, std::plus<>());
      case Reduction::kProd:
        return Combine<T>(call, threads, std::multiplies<>());
      case Reduction::kMax:
        return Choose<T, true>(call, threads);
      case Reduction::kMin:
        return Choose<T, false>(call, threads);
    }
  });
  return Status::Ok();
}

}  // namespace cannery::pair_reduce
