// The partial derivatives that the gradient of an overlap sums for each box. For host and kernel.
#pragma once

#include <cstdint>

namespace cannery {

// Each name says what the derivative is taken by. X, Y and Z are the centre's world coordinates, in prepared
// units. Sides count by their logarithm, so that the division by a side happens once a box, not once a pair.
enum BoxGrad : uint32_t { kByX, kByY, kByLogSideX, kByLogSideY, kByAngle, kByZ, kByLogHeight };

constexpr uint32_t kFootprintGrads = kByAngle + 1;
constexpr uint32_t kVolumeGrads = kByLogHeight + 1;

}  // namespace cannery
