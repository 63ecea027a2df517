#include "box_differentiator.h"

#include "fixed_layout.h"
#include "op_kernel/common/box_gradient.h"

namespace cannery {
namespace {

// Lanes after `count` are 0.
template <class T>
CANNERY_INLINE simd::Vector<T> LoadIncoming(const T* first, int64_t stride, int64_t count) {
  using Lanes = SimdLanes<T>;
  if (count >= Lanes::kCount && stride <= 1)
    return stride == 1 ? Lanes::Load(first) : Lanes::Broadcast(*first);
  T values[Lanes::kCount] = {};
  for (int64_t k = 0; k < std::min<int64_t>(count, Lanes::kCount); ++k) values[k] = first[k * stride];
  return Lanes::Load(values);
}

template <int kColumns, class T>
void WriteWholeGroups(T* gradients, const T* boxes, const RateGroup<T>* sums, int64_t groups, bool is_a,
                      BoxLayout layout) {
  layout.has_z = kColumns == 7;
  layout.volume = layout.has_z && layout.volume;
  for (int64_t group = 0; group < groups; ++group) {
    const int64_t first = group * simd::kLanes<T> * kColumns;
    simd::Vector<T> columns[7] = {};
    simd::Columns<T, kColumns>::Load(columns, boxes + first);
    ColumnGradients(SimdLanes<T>(), columns, sums[group].rates, is_a, layout);
    simd::Columns<T, kColumns>::Store(gradients + first, columns);
  }
}

}  // namespace

template <class T>
void BoxDifferentiator<T>::AddRates(PairSide<T> a, PairSide<T> b, const T* incoming, int64_t stride,
                                    int64_t count) const {
  constexpr int kLanes = simd::kLanes<T>;
  WithFixedLayout(layout_, [=, measure = measure_](auto fixed) {
    SimdLanes<T> v;
    auto idle = v.NewMask();
    for (int64_t group = 0; group * kLanes < count; ++group) {
      const auto weights = LoadIncoming(incoming + group * kLanes * stride, stride, count - group * kLanes);
      v.EqualTo(idle, weights, 0);
      if (v.Bits(idle) == LowBits(kLanes)) continue;
      simd::Vector<T> of_a[kVolumeRates] = {}, of_b[kVolumeRates] = {};
      simd::Vector<T> area;
      const Box<simd::Vector<T>>&a_boxes = a.boxes[group * a.step], &b_boxes = b.boxes[group * b.step];
      SharedAreaRates(v, area, of_a, of_b, a_boxes, b_boxes, fixed.Get().corners);
      MeasureRates(v, of_a, of_b, idle, area, a_boxes, b_boxes, weights, fixed.Get(), measure);
      const int rates = fixed.Get().volume ? kVolumeRates : kFootprintRates;
#pragma GCC unroll 7
      for (int rate = 0; rate < rates; ++rate) {
        a.sums[group * a.step].rates[rate] += of_a[rate];
        b.sums[group * b.step].rates[rate] += of_b[rate];
      }
    }
  });
}

template <class T>
void BoxDifferentiator<T>::WriteGradients(T* gradients, const T* boxes, const RateGroup<T>* sums,
                                          int64_t count, bool is_a) const {
  constexpr int kLanes = simd::kLanes<T>;
  const auto write = layout_.has_z ? WriteWholeGroups<7, T> : WriteWholeGroups<5, T>;
  const int64_t whole = count / kLanes, columns = ColumnsOf(layout_);
  write(gradients, boxes, sums, whole, is_a, layout_);
  if (count % kLanes == 0) return;
  T padded[kLanes * 7] = {};
  const int64_t done = whole * kLanes * columns, left = count * columns - done;
  std::copy_n(boxes + done, left, padded);
  write(padded, padded, sums + whole, 1, is_a, layout_);
  std::copy_n(padded, left, gradients + done);
}

template class BoxDifferentiator<float>;
template class BoxDifferentiator<double>;

}  // namespace cannery
