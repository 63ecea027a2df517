// Tests which upright bounds meet, for whole grids of pairs. A row of a grid gives 64 bits of a mask.
#pragma once

#include "grid_lanes.h"
#include "pair_scratch.h"

namespace cannery {

// Compare may be called for several grids. Combine then finishes them all at once.
class BoundsTest {
 public:
  __aicore__ inline explicit BoundsTest(const BoundsTestScratch& scratch) : masks_(scratch.masks) {}

  // `one` and `other` are indexed by BoundSide. `first_row` is a multiple of 4, so that it starts a block.
  __aicore__ inline void Compare(uint32_t first_row, uint32_t rows, const GridOperand* one,
                                 const GridOperand* other) const {
    WaitForVector();  // for the bounds
    AlsoCompare(first_row, rows, one, other);
  }

  // The same without the wait for earlier vector work.
  __aicore__ inline void AlsoCompare(uint32_t first_row, uint32_t rows, const GridOperand* one,
                                     const GridOperand* other) const {
    for (uint32_t low = kLowX; low <= kLowY; ++low) {
      const uint32_t high = low + kHighX;
      AlsoCompareGrid(As<uint8_t>(masks_[low][first_row * kRowWords]), one[low], other[high],
                      AscendC::CMPMODE::LE, rows);
      AlsoCompareGrid(As<uint8_t>(masks_[high][first_row * kRowWords]), other[low], one[high],
                      AscendC::CMPMODE::LE, rows);
    }
  }

  // Leaves a bit in the result for each pair whose bounds meet.
  __aicore__ inline void Combine(uint32_t rows) const {
    const auto words = static_cast<int32_t>(rows * kRowWords);
    ordered::And(masks_[1], masks_[1], masks_[0], words);
    AscendC::And(masks_[2], masks_[2], masks_[3], words);
    ordered::And(masks_[0], masks_[1], masks_[2], words);
  }

 private:
  static constexpr uint32_t kRowWords = kRepeatLanes / kWordPairs;
  const Tile<uint16_t>* masks_;
};

}  // namespace cannery
