#pragma once

#include "framework/sim/api.h"

namespace cannery::npu {

constexpr int kDeviceCount = 2;

// The chip that `cannery npu` asked for.
const CannerySimChip& VirtualChip();

// The calling thread's device.
int CurrentDevice();

// Returns `device`, or throws if there is no such device.
int CheckedDevice(int device);

}  // namespace cannery::npu
