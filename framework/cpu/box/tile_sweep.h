// Measures the pairs of one tile, but for those that are known to give 0.
#pragma once

#include "measurer.h"
#include "near_pair_sweep.h"

namespace cannery {

// A sink takes the results, with indices counted from the tile's corner. It has these members:
//   Dense(line, span, write)   calls write(T* out) to get the span's values
//   Apart(line, span)          these pairs are 0, unless Listed comes for them later
//   Listed(line, index, value)
// Dense and Apart come for one line after another.
template <class T, class Formula, class Sink>
class TileSweep {
  using ShapesA = typename Measurer<T, Formula>::ShapesA;
  using ShapesB = typename Measurer<T, Formula>::ShapesB;

 public:
  TileSweep(const Measurer<T, Formula>& measurer, const ShapesA& a, const ShapesB& b, bool a_is_outer,
            Sink& sink)
      : measurer_(measurer), a_(a), b_(b), a_is_outer_(a_is_outer), sink_(sink) {}

  void Run() {
    NearPairSweep<T>(a_is_outer_ ? a_.bounds() : b_.bounds(), a_is_outer_ ? b_.bounds() : a_.bounds())
        .Run(*this, measurer_.formula().IsZeroApart());
  }

  void Dense(int line, Span span) {
    sink_.Dense(line, span, [&](T* out) {
      a_is_outer_ ? measurer_.Row(out, a_, line, b_, span.first, span.count)
                  : measurer_.Column(out, a_, span.first, span.count, b_, line);
    });
  }

  void Apart(int line, Span span) { sink_.Apart(line, span); }

  void Listed(const int32_t* lines, const int32_t* indices, int count) {
    T values[NearPairSweep<T>::kMaxListed];
    measurer_.Listed(values, a_, a_is_outer_ ? lines : indices, b_, a_is_outer_ ? indices : lines, count);
    for (int k = 0; k < count; ++k) sink_.Listed(lines[k], indices[k], values[k]);
  }

 private:
  const Measurer<T, Formula>& measurer_;
  const ShapesA& a_;
  const ShapesB& b_;
  const bool a_is_outer_;
  Sink& sink_;
};

}  // namespace cannery
