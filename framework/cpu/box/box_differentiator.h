// The loops around the formulas of the gradient.
#pragma once

#include "op_kernel/formulas/box_rates.h"
#include "prepared_boxes.h"

namespace cannery {

// The summed rates of one register of boxes.
template <class T>
struct RateGroup {
  // Register by register: as a whole, the compiler would clear it with a string instruction that is slow to
  // start.
  CANNERY_INLINE RateGroup() {
#pragma GCC unroll 7
    for (simd::Vector<T>& rate : rates) rate = simd::Vector<T>{};
  }

  simd::Vector<T> rates[kVolumeRates];
};

// One side of a run of pairs: a register of boxes and of sums for each register of pairs, or one for all.
template <class T>
struct PairSide {
  const Box<simd::Vector<T>>* boxes;
  RateGroup<T>* sums;
  int step;  // 1 or 0
};

template <class T>
class BoxDifferentiator {
 public:
  BoxDifferentiator(const BoxLayout& layout, Measure measure) : layout_(layout), measure_(measure) {}

  const BoxLayout& layout() const { return layout_; }
  int rate_count() const { return RatesOf(layout_); }

  // Adds the rates of `count` pairs to the sums of both sides. Pair k has the gradient incoming[k * stride].
  void AddRates(PairSide<T> a, PairSide<T> b, const T* incoming, int64_t stride, int64_t count) const;

  // The gradients of `count` boxes, as the user gave them, from their sums.
  void WriteGradients(T* gradients, const T* boxes, const RateGroup<T>* sums, int64_t count, bool is_a) const;

 private:
  BoxLayout layout_;
  Measure measure_;
};

}  // namespace cannery
