#include <mutex>

#include "common/parallel.h"
#include "histc/chunks.h"
#include "histc/tally.h"
#include "histc_call.h"
#include "op_kernel/common/sizes.h"

namespace cannery::histc {
namespace {

constexpr int64_t kMinPerThread = 1 << 17;

// Calls work(begin, end) once on each thread. Every thread gets at least `min_share` values.
template <class Work>
void SplitAmongThreads(int threads, int64_t count, int64_t min_share, const Work& work) {
  const int64_t parts = std::clamp<int64_t>(count / min_share, 1, threads);
  ParallelFor(threads, count, CeilDiv(count, parts), work);
}

template <class Real>
void Include(Extremes<Real>& extremes, const Real* values, int64_t count) {
  using Lanes = SimdLanes<Real>;
  auto lows = Lanes::Broadcast(extremes.max), highs = lows, nan_unless_finite = Lanes::Broadcast(0);
  int64_t at = 0;
  for (; at + Lanes::kCount <= count; at += Lanes::kCount) {
    const auto value = Lanes::Load(values + at);
    Lanes::Min(lows, lows, value);
    Lanes::Max(highs, highs, value);
    nan_unless_finite += value - value;
  }
  for (int i = 0; i < Lanes::kCount; ++i) extremes.Include(lows[i] + nan_unless_finite[i], highs[i]);
  for (; at < count; ++at) extremes.Include(values[at], values[at]);
}

void Include(Extremes<int64_t>& extremes, const int64_t* values, int64_t count) {
  auto [min, max] = extremes;
  for (int64_t i = 0; i < count; ++i) {
    min = std::min(min, values[i]);
    max = std::max(max, values[i]);
  }
  extremes = {min, max};
}

template <class Value>
Range<double> DataRange(const Tensor& x, int threads) {
  Extremes<Value> first = {};
  ForEachChunk<Value>(x, 0, 1, [&](const Value* values, int64_t) { first = {*values, *values}; });
  Extremes<Value> all = first;
  std::mutex merging;
  SplitAmongThreads(threads, Numel(x.shape), kMinPerThread, [&](int64_t begin, int64_t end) {
    Extremes<Value> own = first;
    ForEachChunk<Value>(x, begin, end,
                        [&](const Value* values, int64_t count) { Include(own, values, count); });
    const std::lock_guard lock(merging);
    all.Include(own.min, own.max);
  });
  return all.template AsRange<double>();
}

Bound<double> GivenBound(const Call& call, const Tensor& real_tensor, const Tensor& whole_tensor, double real,
                         int64_t whole) {
  if (whole_tensor.present) return Bound<double>::Of(*whole_tensor.As<int64_t>());
  if (!real_tensor.present) return {call.bounds == Bounds::kWhole, whole, real};
  return Bound<double>::Of(real_tensor.type == DType::kFloat64 ? *real_tensor.As<double>()
                                                               : double{*real_tensor.As<float>()});
}

Range<double> RangeOf(const Call& call, int threads) {
  if (call.bounds != Bounds::kData) {
    return {GivenBound(call, call.real_low_tensor, call.whole_low_tensor, call.real_low, call.whole_low),
            GivenBound(call, call.real_high_tensor, call.whole_high_tensor, call.real_high, call.whole_high)};
  }
  if (IsInteger(call.x.type)) return DataRange<int64_t>(call.x, threads);
  return call.x.type == DType::kFloat64 ? DataRange<double>(call.x, threads)
                                        : DataRange<float>(call.x, threads);
}

template <class Rule>
void Count(const Call& call, const Rule& rule, int threads) {
  using Value = typename Rule::Value;
  if (!rule.usable) return;
  const int64_t total = Numel(call.x.shape);
  int32_t* const counts = call.counts.As<int32_t>();
  // So few values do not pay for clearing a tally and adding it up.
  if (total < rule.bins / 4 + Tally<Rule>::kBlock) {
    return ForEachChunk<Value>(call.x, 0, total, [&](const Value* values, int64_t count) {
      CountOneByOne(rule, values, count, counts);
    });
  }
  std::mutex merging;
  SplitAmongThreads(threads, total, kMinPerThread + rule.bins, [&](int64_t begin, int64_t end) {
    Tally tally(rule);
    ForEachChunk<Value>(call.x, begin, end,
                        [&](const Value* values, int64_t count) { tally.Add(values, count); });
    const std::lock_guard lock(merging);
    tally.AddTo(counts);
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  std::fill_n(call.counts.As<int32_t>(), call.bins, 0);
  if (Numel(call.x.shape) == 0) return Status::Ok();
  const Range<double> range = RangeOf(call, threads);
  const auto bins = static_cast<int32_t>(call.bins);
  if (IsInteger(call.x.type) && NeedsWholeRule(range, bins)) {
    Count(call, WholeRule(range.low.whole, range.high.whole, bins), threads);
  } else if (call.x.type == DType::kFloat64) {
    Count(call, RealRule<double>(range, bins), threads);
  } else {
    Count(call, RealRule<float>(range, bins), threads);
  }
  return Status::Ok();
}

}  // namespace cannery::histc
