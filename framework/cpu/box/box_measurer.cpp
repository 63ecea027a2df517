#include "box_measurer.h"

#include "fixed_layout.h"
#include "op_kernel/formulas/box_overlap.h"

namespace cannery {
namespace {

// Calls loop(formula), where formula(lanes, a, b) is BoxOverlap.
template <class Loop>
void WithFormula(const BoxLayout& layout, Measure measure, const Loop& loop) {
  WithFixedLayout(layout, [&](auto fixed) {
    loop([=](auto lanes, const auto& a, const auto& b) CANNERY_ALWAYS_INLINE {
      auto out = lanes.Even();
      BoxOverlap(lanes, out, a, b, fixed.Get(), measure);
      return out;
    });
  });
}

// Measures a(0) with b(0), a(1) with b(1) and so on, which are groups of boxes; stores `count` values, at
// least one.
template <class T, class Formula, class A, class B>
CANNERY_INLINE void MeasureGroups(T* out, int64_t count, Formula formula, const A& a, const B& b) {
  constexpr int kLanes = simd::kLanes<T>;
  const int64_t last = (count - 1) / kLanes;
  for (int64_t group = 0;; group += 2, out += 2 * kLanes, count -= 2 * kLanes) {
    const int64_t next = std::min(group + 1, last);
    const auto [first, second] = formula(TwinLanes<T>(), Zip(a(group), a(next)), Zip(b(group), b(next)));
    if (count <= kLanes) return SimdLanes<T>::Store(out, first, count);
    SimdLanes<T>::Store(out, first);
    if (count <= 2 * kLanes) return SimdLanes<T>::Store(out + kLanes, second, count - kLanes);
    SimdLanes<T>::Store(out + kLanes, second);
  }
}

template <int kColumns, class T, class Fixed>
void MeasureAligned(T* out, const T* a, const T* b, int64_t groups, BoxLayout layout, Fixed fixed,
                    Measure measure) {
  constexpr int kLanes = simd::kLanes<T>;
  layout.corners = fixed.Get().corners;
  layout.volume = fixed.Get().volume;
  Box<simd::Vector<T>> a_group, b_group;
  PrepareTwoGroups<kColumns>(a_group, a, b_group, b, layout);
  for (int64_t group = 0; group < groups; ++group) {
    simd::Vector<T> value;
    const auto a_now = a_group, b_now = b_group;
    const int64_t next = std::min(group + 1, groups - 1) * kLanes * kColumns;
    PrepareTwoGroups<kColumns>(a_group, a + next, b_group, b + next, layout);
    BoxOverlap(SimdLanes<T>(), value, a_now, b_now, fixed.Get(), measure);
    SimdLanes<T>::Store(out + group * kLanes, value);
  }
}

}  // namespace

template <class T>
void BoxMeasurer<T>::OneWithMany(T* out, const Boxes& one, int64_t index, const Boxes& many, int64_t first,
                                 int64_t count, bool one_is_a) const {
  WithFormula(layout_, measure_, [=, &one, &many](auto formula) {
    const auto box = one.Broadcast(index);
    const auto same = [&box](int64_t) -> const auto& { return box; };
    const auto each = [groups = &many.Group(first / Boxes::kLanes)](int64_t group) -> const auto& {
      return groups[group];
    };
    one_is_a ? MeasureGroups(out, count, formula, same, each)
             : MeasureGroups(out, count, formula, each, same);
  });
}

template <class T>
void BoxMeasurer<T>::Listed(T* out, const Boxes& a, const int32_t* a_indices, const Boxes& b,
                            const int32_t* b_indices, int count) const {
  WithFormula(layout_, measure_, [=, &a, &b](auto formula) {
    for (int k = 0; k < count; k += Boxes::kLanes) {
      SimdLanes<T>::Store(out + k, formula(SimdLanes<T>(), a.Gather(a_indices + k), b.Gather(b_indices + k)));
    }
  });
}

template <class T>
uint64_t BoxMeasurer<T>::Exceeding(T threshold, const Boxes& boxes, int64_t index, int64_t word,
                                   uint64_t suspects) const {
  uint64_t exceeding = 0;
  WithFormula(layout_, measure_, [&](auto formula) {
    SimdLanes<T> v;
    auto above = v.NewMask();
    const auto box = boxes.Broadcast(index);
    for (uint64_t left = suspects; left != 0;) {
      const int first = LowestBit(left) & -Boxes::kLanes;
      left &= ~LowBits(first + Boxes::kLanes);
      v.GreaterThan(above, formula(v, box, boxes.Group((word * kWordBits + first) / Boxes::kLanes)),
                    threshold);
      exceeding |= uint64_t{v.Bits(above)} << first;
    }
  });
  return exceeding & suspects;
}

template <class T>
void BoxMeasurer<T>::Aligned(T* out, const T* a, const T* b, int64_t count) const {
  WithFixedLayout(layout_, [&](auto fixed) {
    const auto measure =
        layout_.has_z ? MeasureAligned<7, T, decltype(fixed)> : MeasureAligned<5, T, decltype(fixed)>;
    const int64_t whole = count / Boxes::kLanes, done = whole * Boxes::kLanes;
    if (whole > 0) measure(out, a, b, whole, layout_, fixed, measure_);
    if (done == count) return;
    T last[Boxes::kLanes];
    measure(last, LastGroup(a, count, layout_).data(), LastGroup(b, count, layout_).data(), 1, layout_, fixed,
            measure_);
    std::copy_n(last, count - done, out + done);
  });
}

template class BoxMeasurer<float>;
template class BoxMeasurer<double>;

}  // namespace cannery
