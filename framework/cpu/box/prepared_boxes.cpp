#include "prepare_loops.h"
#include "simd_box.h"

namespace cannery {

template void PrepareGroups(ShapeGroup<float, BoxShape>*, const float*, int64_t, const BoxShape&);
template void PrepareGroups(ShapeGroup<double, BoxShape>*, const double*, int64_t, const BoxShape&);
template void PreparedShapes<float, BoxShape>::FindBounds();
template void PreparedShapes<double, BoxShape>::FindBounds();

}  // namespace cannery
