// CANN's short ways to ask a tiling or TilingParse context about the chip.
#pragma once

#include "op_common/log.h"

namespace Ops {
namespace Base {

#define CANNERY_CHIP_FACT(Name, value)                  \
  template <class Context>                              \
  uint32_t Name(const Context* context) {               \
    return static_cast<void>(context), uint32_t(value); \
  }
#define CANNERY_PLATFORM platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
CANNERY_CHIP_FACT(GetAivCoreNum, CANNERY_PLATFORM.GetCoreNumAiv())
CANNERY_CHIP_FACT(GetAicCoreNum, CANNERY_PLATFORM.GetCoreNumAic())
CANNERY_CHIP_FACT(GetWorkspaceSize, CANNERY_PLATFORM.GetLibApiWorkSpaceSize())
CANNERY_CHIP_FACT(GetUbSize, context->GetPlatformInfo()->Number("cannery.reported_ub_bytes"))
CANNERY_CHIP_FACT(GetUbBlockSize, 32)
CANNERY_CHIP_FACT(GetVRegSize, 256)
CANNERY_CHIP_FACT(GetCacheLineSize, 256)
CANNERY_CHIP_FACT(GetSectorCacheLineSize, 128)
CANNERY_CHIP_FACT(GetNddmaDcacheSize, 8 * 1024)
CANNERY_CHIP_FACT(GetSimtMaxThreadNum, 2048)
CANNERY_CHIP_FACT(GetSimtMaxDCacheSize, 128 * 1024)
#undef CANNERY_PLATFORM
#undef CANNERY_CHIP_FACT

}  // namespace Base
}  // namespace Ops
