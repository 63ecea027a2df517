#pragma once

#include "cann/platform.h"

namespace cannery::host {

// What CANN tells host code about `soc`, with `cores` vector cores unless that is 0. Throws Refusal.
__attribute__((visibility("default"))) fe::PlatFormInfos DescribeChip(const std::string& soc, uint32_t cores);

}  // namespace cannery::host
