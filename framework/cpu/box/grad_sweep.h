// Adds the derivatives of one tile's pairs to the sums of its boxes.
#pragma once

#include "box_differentiator.h"
#include "near_pair_sweep.h"

namespace cannery {

// The outer or the inner boxes of a tile.
template <class T>
struct TileSide {
  CANNERY_INLINE void Add(int64_t box, int grad, T value) const {
    const uint64_t index = first + box;
    sums[index / simd::kLanes<T>].grads[grad][index % simd::kLanes<T>] += value;
  }

  const PreparedShapes<T, BoxShape>& boxes;
  GradGroup<T>* sums;
  int64_t first;             // Where the first box lies in `sums`. For the inner side, it starts a register.
  uint64_t grad_out_stride;  // From one box to the next.
};

template <class T>
class GradSweep {
 public:
  GradSweep(const BoxDifferentiator<T>& differentiator, const TileSide<T>& a, const TileSide<T>& b,
            bool a_is_outer, const T* grad_out)
      : differentiator_(differentiator),
        outer_(a_is_outer ? a : b),
        inner_(a_is_outer ? b : a),
        a_is_outer_(a_is_outer),
        grad_out_(grad_out) {}

  void Run() {
    NearPairSweep<T>(outer_.boxes.bounds(), inner_.boxes.bounds())
        .Run(*this, differentiator_.formula().IsZeroApart());
  }

  void Dense(int line, Span span) {
    const Box<Value> box = outer_.boxes.Broadcast(line);
    GradGroup<T> sums;
    AddGrads(
        {&box, &sums, 0},
        {&inner_.boxes.GroupAt(span.first / kLanes), inner_.sums + (inner_.first + span.first) / kLanes, 1},
        &GradOutAt(line, span.first), inner_.grad_out_stride, span.count);
    for (int grad = 0; grad < differentiator_.grad_count(); ++grad) {
      outer_.Add(line, grad, simd::SumOfLanes<T>(sums.grads[grad]));
    }
  }

  void Apart(int, Span) {}

  void Listed(const int32_t* lines, const int32_t* indices, int count) {
    // Reading all of the scattered grad_out first lets the cache misses overlap.
    T grad_out[NearPairSweep<T>::kMaxListed];
    for (int k = 0; k < count; ++k) grad_out[k] = GradOutAt(lines[k], indices[k]);
    for (int first = 0; first < count; first += kListedAtOnce) {
      AddListed(lines + first, indices + first, grad_out + first, std::min(kListedAtOnce, count - first));
    }
  }

 private:
  using Value = simd::Vector<T>;
  static constexpr int kLanes = simd::kLanes<T>;
  static constexpr int kListedGroups = 4, kListedAtOnce = kListedGroups * kLanes;

  const T& GradOutAt(int64_t line, int64_t index) const {
    return grad_out_[line * outer_.grad_out_stride + index * inner_.grad_out_stride];
  }

  void AddGrads(PairSide<T> outer, PairSide<T> inner, const T* grad_out, int64_t stride,
                int64_t count) const {
    differentiator_.AddGrads(a_is_outer_ ? outer : inner, a_is_outer_ ? inner : outer, grad_out, stride,
                             count);
  }

  void AddListed(const int32_t* lines, const int32_t* indices, const T* grad_out, int count) const {
    Box<Value> outer[kListedGroups], inner[kListedGroups];
    for (int group = 0; group * kLanes < count; ++group) {
      outer[group] = outer_.boxes.Gather(lines + group * kLanes);
      inner[group] = inner_.boxes.Gather(indices + group * kLanes);
    }
    GradGroup<T> of_outer[kListedGroups], of_inner[kListedGroups];
    AddGrads({outer, of_outer, 1}, {inner, of_inner, 1}, grad_out, 1, count);
    for (int k = 0; k < count; ++k) {
      for (int grad = 0; grad < differentiator_.grad_count(); ++grad) {
        outer_.Add(lines[k], grad, of_outer[k / kLanes].grads[grad][k % kLanes]);
        inner_.Add(indices[k], grad, of_inner[k / kLanes].grads[grad][k % kLanes]);
      }
    }
  }

  const BoxDifferentiator<T>& differentiator_;
  const TileSide<T> outer_, inner_;
  const bool a_is_outer_;
  const T* grad_out_;
};

}  // namespace cannery
