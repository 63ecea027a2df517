// The loops of GIoU and DIoU.
#include "measurer_loops.h"
#include "op_kernel/formulas/box_measure.h"
#include "simd_box.h"

namespace cannery {

// Each copy of these long formulas takes seconds to compile. So only the shortest, in which the branches on
// options cost the most, gets loops of its own.
template <>
struct SimdFormula<MeasureFormula> {
  template <class Loop>
  static void WithConstants(const MeasureFormula& formula, const Loop& loop) {
    const BoxLayout& layout = formula.layout;
    if (formula.measure == Measure::kDiou && !layout.corners && !layout.volume)
      return loop(DiouOfFootprints{formula});
    SimdFormulaAsItIs<MeasureFormula>::WithConstants(formula, loop);
  }

  struct DiouOfFootprints {
    CANNERY_INLINE MeasureFormula Get() const {
      MeasureFormula fixed = FixedBoxFormula<MeasureFormula, false, false>{formula}.Get();
      fixed.measure = Measure::kDiou;
      return fixed;
    }

    MeasureFormula formula;
  };
};

template class Measurer<float, MeasureFormula>;
template class Measurer<double, MeasureFormula>;

}  // namespace cannery
