// What the two pair operators share on the CPU. The rules are scalar: loops of a constant length over them
// vectorise, even where values and indices differ in width.
#pragma once

#include "../common/runs.h"

namespace cannery {

// Calls work(T()) for the integer type T that `type` names.
template <class Work>
void WithIntegerType(DType type, const Work& work) {
  if (type == DType::kInt16) return work(int16_t());
  type == DType::kInt32 ? work(int32_t()) : work(int64_t());
}

template <class Work>
void WithValueType(DType type, const Work& work) {
  IsInteger(type) ? WithIntegerType(type, work) : WithFloatType(type, work);
}

// The loops move half-precision values as their bits.
template <class T>
using Stored = std::conditional_t<kIsHalf<T>, int16_t, T>;

// NaN wins. On a tie, or between two NaNs, `a` wins.
template <class T, bool kLargest>
CANNERY_INLINE bool FirstWins(Stored<T> a, Stored<T> b) {
  if constexpr (kIsHalf<T>) {
    constexpr int16_t kInfinity = std::is_same_v<T, Float16> ? 0x7c00 : 0x7f80;
    const int16_t a_size = a & 0x7fff, b_size = b & 0x7fff;
    const bool ahead = FirstWins<int16_t, kLargest>(a < 0 ? -a_size : a_size, b < 0 ? -b_size : b_size);
    return (a_size > kInfinity) | (ahead & (b_size <= kInfinity));
  } else {
    return (kLargest ? a >= b : a <= b) | (a != a);
  }
}

// Calls ForEachRegister on part of a run. If this thread has at least kLanes more rows to do, the last
// register is a whole one too. Its reads then stay inside both inputs, and its excess output is overwritten
// later.
template <int64_t kLanes, class Work>
CANNERY_INLINE void Sweep(const RowRun& run, int64_t count, const Work& work) {
  const bool may_spill = run.following >= kLanes * run.columns();
  ForEachRegister<kLanes>(may_spill ? (count + kLanes - 1) & -kLanes : count, work);
}

// How many of a run's elements both inputs have.
CANNERY_INLINE int64_t Paired(const RowRun& run, size_t a, size_t b) {
  return std::min(run.CountOf(a), run.CountOf(b));
}

// Call after the run's pairs are merged.
template <class T>
CANNERY_INLINE void CopyUnpaired(const RowRun& run, size_t a, size_t b, size_t out) {
  const int64_t paired = Paired(run, a, b);
  const T* source = run.Start<T>(run.CountOf(a) == paired ? b : a) + paired;
  T* target = run.Start<T>(out) + paired;
  Sweep<simd::kLanes<T>>(run, run.count - paired, [&](int64_t first, auto lanes) {
    std::memcpy(target + first, source + first, lanes * sizeof(T));
  });
}

}  // namespace cannery
