// What the host tells the histc kernel, and the budgets of UB and workspace that both follow.
#pragma once

#include <cstdint>

#include "common/ub_geometry.h"

// Tiling keys: how the bins are counted. TILING_KEY_IS takes no constant but a macro.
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

// UB of every strategy, in words: an input tile, the slots, two bit masks and a ramp of one repeat.
constexpr uint32_t kSlots = 4;
constexpr uint32_t kLongSlot = 8192;
constexpr uint32_t kShortSlot = 4096;  // ascend310p gives most of its UB to counters
constexpr uint32_t kMaskWords = kLongSlot / 32;
constexpr uint32_t kWordsBesideSlots = kSlots * kRepeatLanes + 2 * kMaskWords + kRepeatLanes;

// One-hot rows: a block holds a counter for each bin of a group.
constexpr uint32_t kGroupBins = 128;
constexpr uint32_t kMaxGroups = 2;
constexpr uint32_t kOneHotBatch = 512;               // keys whose rows are fetched at once
constexpr uint32_t kOneHotTile = 15 * kOneHotBatch;  // what 4-bit counters can take
constexpr uint32_t kOneHotTableWords = ((2 * kMaxGroups - 1) * kGroupBins + 8) * kBlockLanes;
constexpr uint32_t kOneHotTotalWords = kMaxGroups * kGroupBins * kBlockLanes;

// Sorting: a tile takes one Sort32 and 13 steps of a binary search.
constexpr uint32_t kSortTile = 8064;
constexpr uint32_t kMaxEdges = 4096;
constexpr uint32_t kWindowBins = kMaxEdges - kBlockLanes;
constexpr uint32_t kBatchTiles = 64;            // sorted tiles that a core keeps in workspace
constexpr uint32_t kKeptTileWords = kLongSlot;  // one of them, and padding
constexpr uint32_t kLongestRun = 512;           // the most that one atomic copy adds to a bin

// Counters in UB, on ascend310p.
constexpr uint32_t kCounterWords = 40960;

constexpr uint32_t kLongSlotUbWords = (1 + kSlots) * kLongSlot + kWordsBesideSlots;
constexpr uint32_t kOneHotUbWords = kLongSlotUbWords + kOneHotTableWords + kOneHotTotalWords;
constexpr uint32_t kSortUbWords = kLongSlotUbWords + kMaxEdges + kBlockLanes + kBatchTiles * kBlockLanes;
static_assert(kLongSlotUbWords + kLongestRun * kBlockLanes <= kSortUbWords,
              "runs need no more UB than windows");
constexpr uint32_t kCounterUbWords = (1 + kSlots) * kShortSlot + kWordsBesideSlots + kCounterWords;

// Workspace, in words: a block a core for SyncAll, another for its extremes, then `own_words` for each core.
constexpr uint32_t kMaxCores = 128;
constexpr uint32_t kExtremesAt = kMaxCores * kBlockLanes;
constexpr uint32_t kOwnWordsAt = 2 * kExtremesAt;

}  // namespace histc

struct HistcTiling {
  histc::BoundTiling low, high;
  uint32_t count;  // elements of x
  uint32_t share;  // of them, for each core but the last
  uint32_t bins;
  uint32_t own_words;  // workspace of one core
  uint32_t row_words;  // stride of the per-tile records (windows) or of the histogram's copies (columns)
  uint32_t columns;    // copies of the histogram in UB (columns)
};

}  // namespace cannery
