// The bodies of Measurer's loops. overlap_measurer.cpp shows how a formula instantiates them.
#pragma once

#include <stdexcept>

#include "measurer.h"
#include "prepare_loops.h"

namespace cannery {
namespace measurer_detail {

// Calls loop(measure), where measure(lanes, a, b) returns the formula's result.
template <class Formula, class Loop>
void WithFormula(const Formula& formula, const Loop& loop) {
  SimdFormula<Formula>::WithConstants(formula, [&](auto fixed) {
    loop([=](auto lanes, const auto& a, const auto& b) CANNERY_ALWAYS_INLINE {
      auto out = lanes.Even();
      fixed.Get()(lanes, out, a, b);
      return out;
    });
  });
}

// Measures the groups a(0) with b(0), a(1) with b(1) and so on, and stores `count` values, at least one.
template <class T, class Measure, class A, class B>
CANNERY_INLINE void MeasureGroups(T* out, int64_t count, Measure measure, const A& a, const B& b) {
  constexpr int kLanes = simd::kLanes<T>;
  const int64_t last = (count - 1) / kLanes;
  for (int64_t group = 0;; group += 2, out += 2 * kLanes, count -= 2 * kLanes) {
    const int64_t next = std::min(group + 1, last);
    const auto [first, second] = measure(TwinLanes<T>(), Zip(a(group), a(next)), Zip(b(group), b(next)));
    if (count <= kLanes) return SimdLanes<T>::Store(out, first, count);
    SimdLanes<T>::Store(out, first);
    if (count <= 2 * kLanes) return SimdLanes<T>::Store(out + kLanes, second, count - kLanes);
    SimdLanes<T>::Store(out + kLanes, second);
  }
}

// For MeasureGroups: the same group every time, or consecutive groups.
template <class Group>
CANNERY_INLINE auto Same(const Group& group) {
  return [&group](int64_t) -> const Group& { return group; };
}
template <class Group>
CANNERY_INLINE auto Consecutive(const Group& first) {
  return [groups = &first](int64_t group) -> const Group& { return groups[group]; };
}

// The quotients of small whole numbers, rounded down. `inverse` is 1 over the divisor.
template <class T>
CANNERY_INLINE simd::Vector<T> FloorDivide(simd::Vector<T> numbers, T inverse) {
  using Whole = simd::Vector<int32_t, simd::kLanes<T>>;
  return __builtin_convertvector(__builtin_convertvector((numbers + T{0.5}) * inverse, Whole),
                                 simd::Vector<T>);
}

// Preparing the next group overlaps with measuring this one.
template <int kColumns, class T, class Fixed>
[[gnu::noinline]] void MeasureAlignedGroups(T* out, const T* a, const T* b, int64_t groups, Fixed fixed) {
  constexpr int kLanes = simd::kLanes<T>;
  const auto formula = fixed.Get();
  const auto shape = formula.a_shape();
  ShapeGroup<T, decltype(formula.a_shape())> a_group, b_group;
  PrepareTwoGroups<kColumns>(a_group, a, b_group, b, shape);
  for (int64_t group = 0; group < groups; ++group) {
    simd::Vector<T> value;
    const auto a_now = a_group, b_now = b_group;
    const int64_t next = std::min(group + 1, groups - 1) * kLanes * kColumns;
    PrepareTwoGroups<kColumns>(a_group, a + next, b_group, b + next, shape);
    formula(SimdLanes<T>(), value, a_now, b_now);
    SimdLanes<T>::Store(out + group * kLanes, value);
  }
}

template <int kColumns, class T, class Fixed>
void MeasureAligned(T* out, const T* a, const T* b, int64_t count, Fixed fixed) {
  const auto measure = MeasureAlignedGroups<kColumns, T, Fixed>;
  const int64_t whole = count / simd::kLanes<T>, done = whole * simd::kLanes<T>;
  if (whole > 0) measure(out, a, b, whole, fixed);
  if (done == count) return;
  T last[simd::kLanes<T>];
  measure(last, LastGroup<kColumns>(a, count).data(), LastGroup<kColumns>(b, count).data(), 1, fixed);
  std::copy_n(last, count - done, out + done);
}

}  // namespace measurer_detail

template <class T, class Formula>
void Measurer<T, Formula>::Row(T* out, const ShapesA& a, int64_t row, const ShapesB& b, int64_t first,
                               int64_t count) const {
  using namespace measurer_detail;
  WithFormula(formula_, [=, &a, &b](auto measure) {
    const auto one = a.Broadcast(row);
    MeasureGroups(out, count, measure, Same(one), Consecutive(b.GroupAt(first / simd::kLanes<T>)));
  });
}

template <class T, class Formula>
void Measurer<T, Formula>::Column(T* out, const ShapesA& a, int64_t first, int64_t count, const ShapesB& b,
                                  int64_t column) const {
  using namespace measurer_detail;
  WithFormula(formula_, [=, &a, &b](auto measure) {
    const auto one = b.Broadcast(column);
    MeasureGroups(out, count, measure, Consecutive(a.GroupAt(first / simd::kLanes<T>)), Same(one));
  });
}

template <class T, class Formula>
void Measurer<T, Formula>::Listed(T* out, const ShapesA& a, const int32_t* a_indices, const ShapesB& b,
                                  const int32_t* b_indices, int count) const {
  measurer_detail::WithFormula(formula_, [=, &a, &b](auto measure) {
    for (int k = 0; k < count; k += simd::kLanes<T>) {
      SimdLanes<T>::Store(out + k, measure(SimdLanes<T>(), a.Gather(a_indices + k), b.Gather(b_indices + k)));
    }
  });
}

template <class T, class Formula>
void Measurer<T, Formula>::Batches(T* out, const ShapesA& a, int rows, const ShapesB& b, int columns) const {
  using namespace measurer_detail;
  using Lanes = SimdLanes<T>;
  const int count = a.count() * columns;
  const T per_row = T{1} / columns, per_batch = T{1} / (rows * columns);
  simd::Vector<T> ramp = {};
  for (int lane = 0; lane < Lanes::kCount; ++lane) ramp[lane] = lane;
  WithFormula(formula_, [=, &a, &b](auto measure) {
    for (int first = 0; first < count; first += Lanes::kCount) {
      simd::Vector<T> pair;
      Lanes::Mins(pair, ramp + static_cast<T>(first), count - 1);
      const auto row = FloorDivide<T>(pair, per_row), batch = FloorDivide<T>(pair, per_batch);
      const auto values =
          measure(Lanes(), a.Pick(row), b.Pick(pair + (batch - row) * static_cast<T>(columns)));
      Lanes::Store(out + first, values, std::min(count - first, Lanes::kCount));
    }
  });
}

template <class T, class Formula>
uint64_t Measurer<T, Formula>::Exceeding(T threshold, const ShapesA& a, int64_t row, const ShapesB& b,
                                         int64_t word, uint64_t candidates) const {
  constexpr int kLanes = simd::kLanes<T>;
  uint64_t exceeding = 0;
  measurer_detail::WithFormula(formula_, [&](auto measure) {
    SimdLanes<T> v;
    auto above = v.NewMask();
    const auto one = a.Broadcast(row);
    for (uint64_t left = candidates; left != 0;) {
      const int first = LowestBit(left) & -kLanes;
      left &= ~LowBits(first + kLanes);
      v.GreaterThan(above, measure(v, one, b.GroupAt((word * kWordBits + first) / kLanes)), threshold);
      exceeding |= uint64_t{v.Bits(above)} << first;
    }
  });
  return exceeding & candidates;
}

template <class T, class Formula>
void Measurer<T, Formula>::Aligned([[maybe_unused]] T* out, [[maybe_unused]] const T* a,
                                   [[maybe_unused]] const T* b, [[maybe_unused]] int64_t count) const {
  if constexpr (kOneKind) {
    SimdFormula<Formula>::WithConstants(formula_, [&](auto fixed) {
      SimdShape<typename Formula::ShapeA>::WithColumns(formula_.a_shape(), [&](auto columns) {
        constexpr int kColumns = decltype(columns)::value;
        if constexpr (kMayHaveColumns<decltype(fixed), kColumns>) {
          measurer_detail::MeasureAligned<kColumns>(out, a, b, count, fixed);
        }
      });
    });
  } else {
    throw std::logic_error("aligned pairs need shapes of one kind");
  }
}

}  // namespace cannery
