// The sizes that CANN's operator library gives kernels.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

__aicore__ constexpr uint32_t GetUbBlockSize() { return AscendC::ONE_BLK_SIZE; }
__aicore__ constexpr uint32_t GetVRegSize() { return AscendC::ONE_REPEAT_BYTE_SIZE; }

}  // namespace Ops::Base
