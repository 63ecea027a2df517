// The derivatives that the gradient of an overlap sums for each box. For host and kernel.
#pragma once

#include <cstdint>

namespace cannery {

// Shifts are along the world's axes, in prepared units. Stretches are by the logarithm of a prepared side, so
// that no pair divides by a side.
enum Rate : uint32_t { kShiftX, kShiftY, kStretchX, kStretchY, kSpin, kShiftZ, kStretchZ };

constexpr uint32_t kFootprintRates = kSpin + 1;
constexpr uint32_t kVolumeRates = kStretchZ + 1;

}  // namespace cannery
