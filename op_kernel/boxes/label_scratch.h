// The room that labelled.h needs in UB. For host and kernel.
#pragma once

#include "pair_scratch.h"

namespace cannery {

constexpr uint32_t kLabelWords = 2;  // A label is an int64_t.

// Loading labels, in the engine's spare arena.
struct LabelScratch {
  CANNERY_HOST_DEVICE explicit LabelScratch(Arena arena)
      : words(arena.Take(kLabelWords * kBlockShapes)), offsets(arena.Take<int32_t>(kBlockShapes)) {}

  Tile<float> words;
  Tile<int32_t> offsets;
};

// Adds the label fields to both kinds of shape, and returns the number of the first.
CANNERY_HOST_DEVICE uint32_t AddLabelFields(ShapeSizes& a, ShapeSizes& b) {
  a.fields += kLabelWords;
  b.fields += kLabelWords;
  return a.fields - kLabelWords;
}

}  // namespace cannery
