// Makes constants of the flags that decide which fields of a prepared box a formula reads.
#pragma once

#include "framework/cpu/common/simd.h"
#include "op_kernel/formulas/box_layout.h"

namespace cannery {

template <bool kCorners, bool kVolume>
struct FixedLayout {
  CANNERY_INLINE BoxLayout Get() const {
    BoxLayout layout = {};
    layout.corners = kCorners;
    layout.volume = kVolume;
    layout.bottom = bottom;
    return layout;
  }

  bool bottom;
};

template <class Loop>
void WithFixedLayout(const BoxLayout& layout, const Loop& loop) {
  if (layout.corners && layout.volume) return loop(FixedLayout<true, true>{layout.bottom});
  if (layout.corners) return loop(FixedLayout<true, false>{layout.bottom});
  if (layout.volume) return loop(FixedLayout<false, true>{layout.bottom});
  loop(FixedLayout<false, false>{layout.bottom});
}

}  // namespace cannery
