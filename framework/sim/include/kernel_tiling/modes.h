// Kernels and host code both use these, and a program holds both.
#pragma once

#include <stdint.h>

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA };
enum class TopKMode { TOPK_NORMAL, TOPK_NSMALL };

}  // namespace AscendC
