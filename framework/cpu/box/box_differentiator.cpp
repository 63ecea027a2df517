#include "box_differentiator.h"

#include "op_kernel/formulas/box_enclosure_gradient.h"
#include "prepare_loops.h"

namespace cannery {
namespace {

// Lanes after `count` are 0.
template <class T>
CANNERY_INLINE simd::Vector<T> LoadGradOut(const T* first, int64_t stride, int64_t count) {
  using Lanes = SimdLanes<T>;
  if (count >= Lanes::kCount && stride <= 1)
    return stride == 1 ? Lanes::Load(first) : Lanes::Broadcast(*first);
  T values[Lanes::kCount] = {};
  for (int64_t k = 0; k < std::min<int64_t>(count, Lanes::kCount); ++k) values[k] = first[k * stride];
  return Lanes::Load(values);
}

// Two registers of a run's pairs. Start finds their shared area, and Finish their derivatives.
template <class T>
class TwinPairs {
  using Lanes = SimdLanes<T>;
  using Value = typename TwinLanes<T>::Value;

 public:
  // Returns false if grad_out is 0 for all their pairs. A last register without a partner is taken twice,
  // the second time with a grad_out of 0.
  CANNERY_INLINE bool Take(int64_t group, const T* grad_out, int64_t stride, int64_t count) {
    const int64_t left = count - group * Lanes::kCount;
    groups_ = {group, left > Lanes::kCount ? group + 1 : group};
    grad_out_ = {
        LoadGradOut(grad_out + groups_.first * Lanes::kCount * stride, stride, left),
        LoadGradOut(grad_out + groups_.second * Lanes::kCount * stride, stride, left - Lanes::kCount)};
    auto zero = TwinLanes<T>::NewMask();
    TwinLanes<T>::EqualTo(zero, grad_out_, 0);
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

  template <bool kPenalised>
  CANNERY_INLINE void Finish(PairSide<T> a, PairSide<T> b, const BoxLayout& layout, Measure measure) const {
    Value of_a[kVolumeGrads] = {}, of_b[kVolumeGrads] = {};
    AreaGrads(TwinLanes<T>(), of_a, of_b, pose_, BoxesOf(a), BoxesOf(b));
    auto no_grad = TwinLanes<T>::NewMask();
    if constexpr (kPenalised) {
      PenalisedIouGrads(TwinLanes<T>(), of_a, of_b, no_grad, area_, BoxesOf(a), BoxesOf(b), grad_out_, layout,
                        measure);
    } else {
      MeasureGrads(TwinLanes<T>(), of_a, of_b, no_grad, area_, BoxesOf(a), BoxesOf(b), grad_out_, layout,
                   measure);
    }
    AddTo(a, of_a, GradsOf(layout));
    AddTo(b, of_b, GradsOf(layout));
  }

 private:
  CANNERY_INLINE Box<Twin<const simd::Vector<T>*>> BoxesOf(PairSide<T> side) const {
    return ZipInPlace(side.boxes[groups_.first * side.step], side.boxes[groups_.second * side.step]);
  }

  CANNERY_INLINE void AddTo(PairSide<T> side, const Value* grads, int count) const {
    GradGroup<T>& first = side.sums[groups_.first * side.step];
    GradGroup<T>& second = side.sums[groups_.second * side.step];
#pragma GCC unroll 7
    for (int grad = 0; grad < count; ++grad) {
      first.grads[grad] += grads[grad].first;
      second.grads[grad] += grads[grad].second;
    }
  }

  Twin<int64_t> groups_;
  Value grad_out_, area_;
  Pose<Value> pose_;
};

// Two short loops keep the vector units busier than one long one.
template <bool kPenalised, class T, class Fixed>
void AddRunGrads(PairSide<T> a, PairSide<T> b, const T* grad_out, int64_t stride, int64_t count,
                 Fixed fixed) {
  constexpr int kAtOnce = 4;
  const MeasureFormula formula = fixed.Get();
  TwinPairs<T> twins[kAtOnce];
  for (int64_t group = 0; group * simd::kLanes<T> < count;) {
    int started = 0;
    for (; started < kAtOnce && group * simd::kLanes<T> < count; group += 2) {
      if (twins[started].Take(group, grad_out, stride, count)) twins[started++].Start(a, b, formula.layout);
    }
    for (int k = 0; k < started; ++k)
      twins[k].template Finish<kPenalised>(a, b, formula.layout, formula.measure);
  }
}

template <int kColumns, class T>
void WriteWholeGroups(T* gradients, const T* boxes, const GradGroup<T>* sums, int64_t groups, bool is_a,
                      BoxShape shape) {
  const BoxLayout layout = SimdShape<BoxShape>::Fixed<kColumns>(shape).layout;
  for (int64_t group = 0; group < groups; ++group) {
    const int64_t first = group * simd::kLanes<T> * kColumns;
    PrefetchLater<kColumns>(gradients + first);
    simd::Vector<T> columns[7] = {};
    simd::Columns<T, kColumns>::Load(columns, boxes + first);
    ColumnGradients(SimdLanes<T>(), columns, sums[group].grads, is_a, layout);
    simd::Columns<T, kColumns>::Store(gradients + first, columns);
  }
}

}  // namespace

template <class T>
void BoxDifferentiator<T>::AddGrads(PairSide<T> a, PairSide<T> b, const T* grad_out, int64_t stride,
                                    int64_t count) const {
  if (HasPenalty(formula_.measure)) {
    return AddRunGrads<true>(a, b, grad_out, stride, count, SimdFormulaAsItIs<MeasureFormula>{formula_});
  }
  SimdFormula<OverlapFormula>::WithConstants(
      formula_, [=](auto fixed) { AddRunGrads<false>(a, b, grad_out, stride, count, fixed); });
}

template <class T>
void BoxDifferentiator<T>::WriteGradients(T* gradients, const T* boxes, const GradGroup<T>* sums,
                                          int64_t count, bool is_a) const {
  SimdShape<BoxShape>::WithColumns(formula_.a_shape(), [&](auto columns) {
    constexpr int kColumns = decltype(columns)::value, kLanes = simd::kLanes<T>;
    const int64_t whole = count / kLanes;
    WriteWholeGroups<kColumns>(gradients, boxes, sums, whole, is_a, formula_.a_shape());
    if (count % kLanes == 0) return;
    auto last = LastGroup<kColumns>(boxes, count);
    WriteWholeGroups<kColumns>(last.data(), last.data(), sums + whole, 1, is_a, formula_.a_shape());
    std::copy_n(last.data(), count % kLanes * kColumns, gradients + whole * kLanes * kColumns);
  });
}

template class BoxDifferentiator<float>;
template class BoxDifferentiator<double>;

}  // namespace cannery
