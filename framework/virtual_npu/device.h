#pragma once

namespace cannery::npu {

constexpr int kDeviceCount = 2;

struct ChipNames {
  const char* soc;       // as cannery names it
  const char* acl_name;  // as aclrtGetSocName does
};

// The chip that `cannery npu` asked for.
const ChipNames& VirtualChip();

// The calling thread's device.
int CurrentDevice();

}  // namespace cannery::npu
