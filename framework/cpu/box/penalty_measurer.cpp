// The loops of GIoU and DIoU.
#include "measurer_loops.h"
#include "op_kernel/formulas/box_measure.h"
#include "simd_box.h"

namespace cannery {

// No option becomes a constant, because each copy of these long formulas takes seconds to compile.
template <>
struct SimdFormula<MeasureFormula> : SimdFormulaAsItIs<MeasureFormula> {};

template class Measurer<float, MeasureFormula>;
template class Measurer<double, MeasureFormula>;

}  // namespace cannery
