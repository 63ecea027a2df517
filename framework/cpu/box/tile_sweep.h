// Measures the pairs of one tile that may overlap.
#pragma once

#include "box_measurer.h"
#include "near_pair_sweep.h"

namespace cannery {

// A sink takes the results, with indices counted from the tile's corner. It is told of each line in order:
//   Stretch(line, span, write)  calls write(T* out) to get span.count values
//   Gap(line, span)             these are 0, but for the strays
// and some time after its gap, of each stray:
//   Stray(line, index, value)
template <class T, class Sink>
class TileSweep {
 public:
  TileSweep(const BoxMeasurer<T>& measurer, const PreparedBoxes<T>& outer, const PreparedBoxes<T>& inner,
            bool a_is_outer, Sink& sink)
      : measurer_(measurer), outer_(outer), inner_(inner), a_is_outer_(a_is_outer), sink_(sink) {}

  void Run() { NearPairSweep<T>(outer_, inner_).Run(*this); }

  void Stretch(int line, Span span) {
    sink_.Stretch(line, span, [&](T* out) {
      measurer_.OneWithMany(out, outer_, line, inner_, span.first, span.count, a_is_outer_);
    });
  }

  void Gap(int line, Span span) { sink_.Gap(line, span); }

  void Strays(const int32_t* lines, const int32_t* indices, int count) {
    T values[NearPairSweep<T>::kMaxStrays];
    if (a_is_outer_) {
      measurer_.Listed(values, outer_, lines, inner_, indices, count);
    } else {
      measurer_.Listed(values, inner_, indices, outer_, lines, count);
    }
    for (int k = 0; k < count; ++k) sink_.Stray(lines[k], indices[k], values[k]);
  }

 private:
  const BoxMeasurer<T>& measurer_;
  const PreparedBoxes<T>& outer_;
  const PreparedBoxes<T>& inner_;
  const bool a_is_outer_;
  Sink& sink_;
};

}  // namespace cannery
