#include "box_differentiator.h"

#include "fixed_layout.h"
#include "framework/cpu/common/simd_twin.h"
#include "op_kernel/common/box_gradient.h"

namespace cannery {
namespace {

// The formula is too long for the processor to reach the next load by itself.
constexpr int64_t kIncomingLookAhead = 128;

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
    PrefetchLater<kColumns>(gradients + first);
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
  using Lanes = SimdLanes<T>;
  constexpr int kLanes = Lanes::kCount;
  WithFixedLayout(layout_, [=, measure = measure_](auto fixed) {
    TwinLanes<T> v;
    auto idle = v.NewMask();
    const int64_t last = (count - 1) / kLanes;
    for (int64_t group = 0; group <= last; group += 2) {
      // An odd group out is its own twin, with no incoming gradient.
      const int64_t next = std::min(group + 1, last), left = count - group * kLanes;
      const Twin<simd::Vector<T>> weights = {
          LoadIncoming(incoming + group * kLanes * stride, stride, left),
          LoadIncoming(incoming + next * kLanes * stride, stride, left - kLanes)};
      __builtin_prefetch(incoming + (group * kLanes + kIncomingLookAhead) * stride);
      __builtin_prefetch(incoming + (next * kLanes + kIncomingLookAhead) * stride);
      v.EqualTo(idle, weights, 0);
      if (Lanes::Bits(idle.first & idle.second) == LowBits(kLanes)) continue;

      const auto a_boxes = Zip(a.boxes[group * a.step], a.boxes[next * a.step]);
      const auto b_boxes = Zip(b.boxes[group * b.step], b.boxes[next * b.step]);
      Twin<simd::Vector<T>> area, of_a[kVolumeRates] = {}, of_b[kVolumeRates] = {};
      SharedAreaRates(v, area, of_a, of_b, a_boxes, b_boxes, fixed.Get().corners);
      MeasureRates(v, of_a, of_b, idle, area, a_boxes, b_boxes, weights, fixed.Get(), measure);
      const int rates = fixed.Get().volume ? kVolumeRates : kFootprintRates;
#pragma GCC unroll 7
      for (int rate = 0; rate < rates; ++rate) {
        a.sums[group * a.step].rates[rate] += of_a[rate].first;
        b.sums[group * b.step].rates[rate] += of_b[rate].first;
        a.sums[next * a.step].rates[rate] += of_a[rate].second;
        b.sums[next * b.step].rates[rate] += of_b[rate].second;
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
  auto last = LastGroup(boxes, count, layout_);
  write(last.data(), last.data(), sums + whole, 1, is_a, layout_);
  std::copy_n(last.data(), count % kLanes * columns, gradients + whole * kLanes * columns);
}

template class BoxDifferentiator<float>;
template class BoxDifferentiator<double>;

}  // namespace cannery
