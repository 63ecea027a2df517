// Which shapes of one side of a block are finite. Batched detectors pad their lists with NaN.
#pragma once

#include "../common/tile.h"

namespace cannery {

struct FiniteShapes {
  __aicore__ inline bool Has(uint32_t shape) const {
    return bits.GetValue(shape / kRepeatLanes) >> shape % kRepeatLanes & 1;
  }

  // The end of the run of shapes, from `first` on, that are all finite or else all not.
  __aicore__ inline uint32_t EndOfRun(uint32_t first, bool finite) const {
    uint64_t ahead = UINT64_MAX << first % kRepeatLanes;
    for (uint32_t word = first / kRepeatLanes; word * kRepeatLanes < count; ++word, ahead = UINT64_MAX) {
      const uint64_t others = (finite ? ~bits.GetValue(word) : bits.GetValue(word)) & ahead;
      if (others != 0)
        return Min<uint32_t>(count, word * kRepeatLanes + AscendC::ScalarGetSFFValue<1>(others));
    }
    return count;
  }

  __aicore__ inline bool HasAll() const { return EndOfRun(0, true) == count; }

  // Writes 0 for each finite shape and NaN for each other, in whole repeats.
  __aicore__ inline void Mark(const Tile<float>& marks) const {
    const uint32_t lanes = RoundUp(count, kRepeatLanes);
    ordered::Duplicate(marks, 0.0f, static_cast<int32_t>(lanes));
    ordered::Select(marks, As<uint8_t>(bits), marks, __builtin_nanf(""),
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, lanes);
  }

  Tile<uint64_t> bits;
  uint32_t count;
};

}  // namespace cannery
