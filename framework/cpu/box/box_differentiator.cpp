#include "box_differentiator.h"

#include "fixed_layout.h"
#include "framework/cpu/common/simd_twin.h"
#include "op_kernel/formulas/box_gradient.h"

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

// Two groups of a run's pairs, which get first their shared area and then their rates.
template <class T>
class TwinPairs {
  using Lanes = SimdLanes<T>;
  using Value = typename TwinLanes<T>::Value;

 public:
  // False if all their incoming gradients are 0. The run's last group may be its own twin, with such
  // gradients.
  CANNERY_INLINE bool Take(int64_t group, const T* incoming, int64_t stride, int64_t count) {
    const int64_t left = count - group * Lanes::kCount;
    groups_ = {group, left > Lanes::kCount ? group + 1 : group};
    incoming_ = {
        LoadIncoming(incoming + groups_.first * Lanes::kCount * stride, stride, left),
        LoadIncoming(incoming + groups_.second * Lanes::kCount * stride, stride, left - Lanes::kCount)};
    auto zero = TwinLanes<T>::NewMask();
    TwinLanes<T>::EqualTo(zero, incoming_, 0);
    return Lanes::Bits(zero.first & zero.second) != LowBits(Lanes::kCount);
  }

  CANNERY_INLINE void Start(PairSide<T> a, PairSide<T> b, const BoxLayout& layout) {
    Pose<Value> pose;
    FindPose(TwinLanes<T>(), pose, BoxesOf(a), BoxesOf(b), layout.corners);
    pose_ = pose;
    Value area;
    SharedArea(TwinLanes<T>(), area, pose, BoxesOf(a).half, BoxesOf(b).half);
    area_ = area;
  }

  CANNERY_INLINE void Finish(PairSide<T> a, PairSide<T> b, const BoxLayout& layout, Measure measure) const {
    Value of_a[kVolumeRates] = {}, of_b[kVolumeRates] = {};
    AreaRates(TwinLanes<T>(), of_a, of_b, pose_, BoxesOf(a), BoxesOf(b));
    auto idle = TwinLanes<T>::NewMask();
    MeasureRates(TwinLanes<T>(), of_a, of_b, idle, area_, BoxesOf(a), BoxesOf(b), incoming_, layout, measure);
    AddTo(a, of_a, RatesOf(layout));
    AddTo(b, of_b, RatesOf(layout));
  }

 private:
  CANNERY_INLINE Box<Twin<const simd::Vector<T>*>> BoxesOf(PairSide<T> side) const {
    return ZipInPlace(side.boxes[groups_.first * side.step], side.boxes[groups_.second * side.step]);
  }

  CANNERY_INLINE void AddTo(PairSide<T> side, const Value* rates, int count) const {
    RateGroup<T>&first = side.sums[groups_.first * side.step],
    &second = side.sums[groups_.second * side.step];
#pragma GCC unroll 7
    for (int rate = 0; rate < count; ++rate) {
      first.rates[rate] += rates[rate].first;
      second.rates[rate] += rates[rate].second;
    }
  }

  Twin<int64_t> groups_;
  Value incoming_, area_;
  Pose<Value> pose_;
};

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
  WithFixedLayout(layout_, [=, measure = measure_](auto fixed) {
    // Two short loops keep the vector units busier than one long one.
    constexpr int kAtOnce = 4;
    TwinPairs<T> twins[kAtOnce];
    for (int64_t group = 0; group * simd::kLanes<T> < count;) {
      int started = 0;
      for (; started < kAtOnce && group * simd::kLanes<T> < count; group += 2) {
        if (twins[started].Take(group, incoming, stride, count)) twins[started++].Start(a, b, fixed.Get());
      }
      for (int k = 0; k < started; ++k) twins[k].Finish(a, b, fixed.Get(), measure);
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
