#pragma once

#include "boxes/box_budget.h"

namespace cannery {

// A round decides the fate of so many consecutive boxes, at most. They are the columns of its blocks of
// pairs.
constexpr uint32_t kRoundBoxes = 768;
// The most rows that a block of so many columns can have.
constexpr uint32_t kRoundRows = kBlockPairs / kRoundBoxes / kBlockLanes * kBlockLanes;
// A set of a round's boxes has one bit for each.
constexpr uint32_t kSetFloats = kRoundBoxes / 32;
// The vector unit folds the sets of all cores.
constexpr uint32_t kMaxNmsCores = 128;

// What a core holds beside its BoxPairs and a tile of results.
constexpr uint32_t kTileOverrunFloats = kBankLanes;  // Each row of the tile is compared in a whole repeat.
constexpr uint32_t kConflictFloats = (kRoundRows + 1) * kSetFloats;
constexpr uint32_t kStagedFloats = kRoundRows * kBlockLanes;  // One block for each box, and for each label.
constexpr uint32_t kNmsFloats = kTileOverrunFloats + kConflictFloats + kSetFloats + 2 * kStagedFloats;

// The verdict borrows the arena of the BoxPairs.
constexpr uint32_t kVerdictFloats = (kMaxNmsCores + kRoundBoxes) * kSetFloats;

static_assert(kSetFloats % kBlockLanes == 0, "every set starts on a block");
static_assert(kRoundBoxes + kRoundRows <= kBlockBoxes, "rows and columns share a table");
static_assert(kVerdictFloats <= kCullFloats, "the arena is at least as large as culling needs");

// Places in the workspace are in 32-bit words. It starts with two ballots, which the rounds use in turn: a
// set for each core, then a set for each box of the round.
struct NmsRotatedTiling {
  BoxPairsTiling pairs;
  float threshold;
  uint32_t boxes;
  uint32_t most_kept;
  uint32_t round_boxes;
  uint32_t share;  // Of each round's boxes, a core looks after so many.
  bool has_labels;
  uint64_t ballot_words;
  // After the ballots, each core has room for so many labels, then for as many boxes.
  uint64_t roster_length;
  uint64_t roster_words;
};

}  // namespace cannery
