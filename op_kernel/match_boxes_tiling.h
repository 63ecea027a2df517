#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_layout.h"

// Tiling keys must be literals.
#define MATCH_BOXES_BOXES 0
#define MATCH_BOXES_QUADS 1

namespace cannery {

// Indices are 32 bits wide until they are stored.
constexpr uint64_t kMaxMatchBoxes = uint64_t{1} << 30;

// Every region leaves the best matches of its rows and of its columns in the workspace. One side has values
// of shape [batches][regions of the other side][boxes], and then as many indices.
struct PartialMatchesLayout {
  uint64_t first;    // In 32-bit words.
  uint64_t entries;  // The number of values, and also of indices.
  uint32_t step;     // The final merge takes this many boxes at a time. It is 0 if there is none.
};

struct MatchBoxesTiling {
  BoxLayout layout;
  Measure measure;
  uint32_t label_field;  // 0 if there are no labels.
  PairsTiling pairs;
  BlockCuts cuts;
  PartialMatchesLayout a;
  PartialMatchesLayout b;
  uint32_t list_strips;  // A list of strips holds this many. It is 0 if the call is not worth trying them.
};

}  // namespace cannery
