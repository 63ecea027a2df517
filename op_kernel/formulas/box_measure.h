// The formula of boxes_overlap. Matching, pairs and NMS take OverlapFormula, whose code is shorter.
#pragma once

#include "box_enclosure.h"
#include "box_shape.h"

namespace cannery {

// An OverlapFormula that also knows GIoU and DIoU.
struct MeasureFormula : OverlapFormula {
  __aicore__ inline bool IsZeroApart() const { return !HasPenalty(measure); }

  template <class Lanes, class Field>
  __aicore__ inline void operator()(const Lanes& v, typename Lanes::Value& out, const Box<Field>& a,
                                    const Box<Field>& b) const {
    BoxMeasure(v, out, a, b, layout, measure);
  }
};

}  // namespace cannery
