// What the host tells the histc kernel, and the layout of the workspace.
#pragma once

#include <cstdint>

#include "common/core_barrier.h"

// The tiling key says how the bins are counted. TILING_KEY_IS takes a macro, but not a constant.
#define HISTC_ONE_HOT 0
#define HISTC_SORTED 1
#define HISTC_WINDOWS 2
#define HISTC_RUNS 3
#define HISTC_COLUMNS 4
#define HISTC_SCALAR 5

namespace cannery {
namespace histc {

enum class BoundSource : uint32_t { kReal, kWhole, kRealTensor, kWholeTensor, kData };

struct BoundTiling {
  int64_t whole;
  float real;
  BoundSource source;
};

// The workspace is counted in 32-bit words. It holds the words of the CoreBarrier, then a block for each
// core's extremes, then `own_words` for each core.
constexpr uint32_t kExtremesAt = kBarrierWords;
constexpr uint32_t kOwnWordsAt = kExtremesAt + kMaxCores * kBlockLanes;

}  // namespace histc

struct HistcTiling {
  histc::BoundTiling low, high;
  uint32_t count;  // The elements of x.
  uint32_t share;  // The elements of each core. The last cores may get fewer, or none.
  uint32_t bins;
  uint32_t scratch_floats;
  uint32_t own_words;  // The workspace of one core.
  uint32_t row_words;  // The distance between saved tiles (windows) or copies of the histogram (columns).
  uint32_t columns;    // The copies of the histogram in UB (columns).
};

}  // namespace cannery
