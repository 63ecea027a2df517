#include "measurer_loops.h"
#include "simd_box.h"

namespace cannery {

template class Measurer<float, OverlapFormula>;
template class Measurer<double, OverlapFormula>;

}  // namespace cannery
