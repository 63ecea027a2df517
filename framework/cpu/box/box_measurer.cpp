#include "box_measurer.h"

#include "fixed_layout.h"
#include "op_kernel/common/box_overlap.h"

namespace cannery {
namespace {

// Calls loop(formula), where formula(a, b) is BoxOverlap.
template <class T, class Loop>
void WithFormula(const BoxLayout& layout, Measure measure, const Loop& loop) {
  using Value = simd::Vector<T>;
  WithFixedLayout(layout, [&](auto fixed) {
    loop([=](const Box<Value>& a, const Box<Value>& b) __attribute__((always_inline)) {
      Value out;
      BoxOverlap(SimdLanes<T>(), out, a, b, fixed.Get(), measure);
      return out;
    });
  });
}

// Stores measure(0), measure(1)... one register after the other, `count` values in all; at least one.
template <class T, class MeasureGroup>
CANNERY_INLINE void StoreGroups(T* out, int64_t count, const MeasureGroup& measure) {
  for (int64_t group = 0;; ++group, out += simd::kLanes<T>, count -= simd::kLanes<T>) {
    const simd::Vector<T> value = measure(group);
    if (count <= simd::kLanes<T>) return SimdLanes<T>::Store(out, value, count);
    SimdLanes<T>::Store(out, value);
  }
}

}  // namespace

template <class T>
void BoxMeasurer<T>::OneWithMany(T* out, const Boxes& one, int64_t index, const Boxes& many, int64_t first,
                                 int64_t count, bool one_is_a) const {
  WithFormula<T>(layout_, measure_, [=, &one, &many](auto formula) {
    const auto box = one.Broadcast(index);
    const auto* groups = &many.Group(first / Boxes::kLanes);
    if (one_is_a) {
      StoreGroups(out, count, [&](int64_t group) { return formula(box, groups[group]); });
    } else {
      StoreGroups(out, count, [&](int64_t group) { return formula(groups[group], box); });
    }
  });
}

template <class T>
void BoxMeasurer<T>::Listed(T* out, const Boxes& a, const int32_t* a_indices, const Boxes& b,
                            const int32_t* b_indices, int count) const {
  WithFormula<T>(layout_, measure_, [=, &a, &b](auto formula) {
    for (int k = 0; k < count; k += Boxes::kLanes) {
      SimdLanes<T>::Store(out + k, formula(a.Gather(a_indices + k), b.Gather(b_indices + k)));
    }
  });
}

template <class T>
uint64_t BoxMeasurer<T>::Exceeding(T threshold, const Boxes& boxes, int64_t index, int64_t word,
                                   uint64_t suspects) const {
  uint64_t exceeding = 0;
  WithFormula<T>(layout_, measure_, [&](auto formula) {
    SimdLanes<T> v;
    auto above = v.NewMask();
    const auto box = boxes.Broadcast(index);
    for (uint64_t left = suspects; left != 0;) {
      const int first = LowestBit(left) & -Boxes::kLanes;
      left &= ~LowBits(first + Boxes::kLanes);
      v.GreaterThan(above, formula(box, boxes.Group((word * kWordBits + first) / Boxes::kLanes)), threshold);
      exceeding |= uint64_t{v.Bits(above)} << first;
    }
  });
  return exceeding & suspects;
}

template <class T>
void BoxMeasurer<T>::Aligned(T* out, const T* a, const T* b, int64_t count) const {
  constexpr int64_t kBatch = 8 * Boxes::kLanes;
  Box<simd::Vector<T>> a_groups[kBatch / Boxes::kLanes], b_groups[kBatch / Boxes::kLanes];
  const int columns = ColumnsOf(layout_);
  for (int64_t first = 0; first < count; first += kBatch) {
    const int64_t batch = std::min(kBatch, count - first);
    PrepareGroups(a_groups, a + first * columns, batch, layout_);
    PrepareGroups(b_groups, b + first * columns, batch, layout_);
    WithFormula<T>(layout_, measure_, [&](auto formula) {
      StoreGroups(out + first, batch,
                  [&](int64_t group) { return formula(a_groups[group], b_groups[group]); });
    });
  }
}

template class BoxMeasurer<float>;
template class BoxMeasurer<double>;

}  // namespace cannery
