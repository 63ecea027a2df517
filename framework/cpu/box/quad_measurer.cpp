#include "measurer_loops.h"
#include "simd_quad.h"

namespace cannery {

template void PrepareGroups(ShapeGroup<float, QuadShape>*, const float*, int64_t, const QuadShape&);
template void PrepareGroups(ShapeGroup<double, QuadShape>*, const double*, int64_t, const QuadShape&);
template void PreparedShapes<float, QuadShape>::FindBounds();
template void PreparedShapes<double, QuadShape>::FindBounds();
template class Measurer<float, QuadOverlapFormula>;
template class Measurer<double, QuadOverlapFormula>;

}  // namespace cannery
