#pragma once

#include "boxes/box_budget.h"

namespace cannery {

// Indices are 32 bits wide until they are stored.
constexpr uint64_t kMaxMatchBoxes = uint64_t{1} << 30;

// Beside a tile of results, a block takes a best value and an index for each row and each column, and the
// same for each row within the current columns.
constexpr uint32_t kMatchFloats = 6 * kBlockBoxes;

// The last step merges this many repeats of partial results at a time. It takes them as values, indices and
// ranks, and gives up to kBlockBoxes values, ranks and indices, narrow and wide.
constexpr uint32_t kMergeRows = 112;
static_assert(3 * kMergeRows * kRepeatLanes + 5 * kBlockBoxes <= kCullFloats,
              "the last step borrows the arena");

// Every region leaves the best matches of its rows and of its columns in the workspace. For one side these
// are values as [batches][regions of the other side][boxes], and then as many indices.
struct PartialMatches {
  uint64_t first;    // In 32-bit words.
  uint64_t entries;  // Values, or indices.
  uint32_t step;     // The last step takes this many boxes at a time.
};

struct MatchBoxesTiling {
  BoxPairsTiling pairs;
  BoxBlocks blocks;
  PartialMatches a;
  PartialMatches b;
  bool tries_strips;
};

}  // namespace cannery
