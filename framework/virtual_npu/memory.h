#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace cannery::npu {

// Fresh memory is filled with this byte: NaN in every float type, -1 in the signed integers.
constexpr int kPoison = 0xFF;

constexpr int kAnyDevice = -1;

// Throws unless the bytes lie in one live allocation of `device`. `what` names them in the message.
void RequireDeviceMemory(const void* data, size_t bytes, int device, const std::string& what);

// The address and size of each live allocation.
std::vector<std::pair<void*, size_t>> DeviceAllocations();

}  // namespace cannery::npu
