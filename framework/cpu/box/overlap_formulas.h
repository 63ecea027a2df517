// Chooses between the overlap of boxes and that of quadrilaterals.
#pragma once

#include "simd_box.h"
#include "simd_quad.h"

namespace cannery {

// Calls work(formula).
template <class Work>
void WithOverlapFormula(const BoxLayout& layout, Measure measure, const Work& work) {
  layout.quadrilateral ? work(QuadOverlapFormula{layout, measure}) : work(OverlapFormula{layout, measure});
}

}  // namespace cannery
