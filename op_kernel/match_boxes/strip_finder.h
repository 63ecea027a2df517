// Lists the near strips of a block. A strip is one box of the block's shorter side against a chunk of
// kRepeatLanes consecutive boxes of its longer side. It is near if the box's bounds meet the chunk's.
#pragma once

#include "../boxes/bounds_test.h"
#include "../boxes/pair_block.h"
#include "../common/copy.h"
#include "matches.h"

namespace cannery {

// Strip i will be row i of a grid. The strips of any one chunk or box come in rising order.
struct StripList {
  __aicore__ inline Stacks by_chunk() const { return {stacks, stack_count}; }

  uint32_t count;
  uint32_t stack_count;
  uint16_t box[kMaxStrips];  // Each strip's box of the shorter side.
  Stack stacks[kMaxStrips];  // A stack holds strips of one chunk.
};

class StripFinder {
 public:
  __aicore__ inline explicit StripFinder(const BlockRuns& runs)
      : longer_(runs.longer()),
        shorter_(runs.shorter()),
        chunks_(CeilDiv(longer_.count, kRepeatLanes)),
        words_(chunks_ * CeilDiv(shorter_.count, kRepeatLanes)) {}

  // Returns whether the near strips are few enough to pay. The boxes' bounds must be in `scratch`.
  __aicore__ inline bool Find(const StripSearchScratch& scratch) {
    constexpr uint32_t kSparseStripShare = 4;
    MarkNearStrips(scratch);
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the mask
    const auto near_mask = As<uint64_t>(scratch.near_mask);
    uint32_t near = 0;
    for (uint32_t word = 0; word < words_; ++word) {
      const uint32_t group = word / chunks_, boxes = Min(shorter_.count - group * kRepeatLanes, kRepeatLanes);
      near_[word] =
          near_mask.GetValue(group * kMaxChunks + word % chunks_) & (UINT64_MAX >> (kRepeatLanes - boxes));
      near += AscendC::ScalarGetCountOfValue<1>(near_[word]);
    }
    return near * kSparseStripShare <= chunks_ * shorter_.count;
  }

  // Fills `list` with the next near strips, at most `capacity`, or returns false if none is left.
  __aicore__ inline bool Next(StripList& list, uint32_t capacity) {
    list.count = list.stack_count = 0;
    while (list.count < capacity && word_ < words_) {
      const uint32_t first = list.count, first_box = word_ / chunks_ * kRepeatLanes;
      uint64_t& near = near_[word_];
      for (; near != 0 && list.count < capacity; near &= near - 1) {
        list.box[list.count++] = static_cast<uint16_t>(first_box + AscendC::ScalarGetSFFValue<1>(near));
      }
      if (list.count > first) {
        list.stacks[list.stack_count++] = StackOf(first, list.count - first, word_ % chunks_ * kRepeatLanes);
      }
      if (near == 0) ++word_;
    }
    return list.count > 0;
  }

 private:
  // Finds the outermost bound on one side of each of `chunks` chunks of `lanes` boxes.
  __aicore__ static inline void ReduceChunks(const Tile<float>& outermost, const Tile<float>& bounds,
                                             uint32_t side, int32_t lanes, int32_t chunks) {
    if (lanes == 0 || chunks == 0) return;
    if (side < kHighX) return AscendC::WholeReduceMin(outermost, bounds, lanes, chunks, 1, 1, 8);
    AscendC::WholeReduceMax(outermost, bounds, lanes, chunks, 1, 1, 8);
  }

  // The shorter side is taken in groups of kRepeatLanes boxes. Each group has kMaxChunks words of near_mask,
  // one for each chunk, with a bit for each of its boxes.
  __aicore__ inline void MarkNearStrips(const StripSearchScratch& scratch) const {
    const TileArray& bounds = scratch.bounds.sides;
    const uint32_t whole = longer_.count / kRepeatLanes;
    WaitForVector();  // for the bounds
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      ReduceChunks(scratch.chunk_bounds[side], bounds[side][longer_.first], side, kRepeatLanes, whole);
    }
    WaitForVector();  // for the whole chunks, whose results share a block with the last one's
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      ReduceChunks(scratch.chunk_bounds[side][2 * whole], bounds[side][longer_.first + whole * kRepeatLanes],
                   side, longer_.count % kRepeatLanes, 1);
    }
    SpreadToBlocks(scratch.chunk_blocks.all, scratch.chunk_bounds.all, kBoundSides * 2 * kMaxChunks);

    const BoundsTest test(scratch.test);
    const uint32_t groups = words_ / chunks_;
    for (uint32_t group = 0; group < groups; ++group) {
      GridOperand of_chunks[kBoundSides], of_boxes[kBoundSides];
      for (uint32_t side = 0; side < kBoundSides; ++side) {
        of_chunks[side] = {scratch.chunk_blocks[side], 0, 2};
        of_boxes[side] = PerColumn(bounds[side][shorter_.first + group * kRepeatLanes]);
      }
      test.Compare(group * kMaxChunks, chunks_, of_chunks, of_boxes);
    }
    test.Combine(groups * kMaxChunks);
  }

  static constexpr uint32_t kMaxWords = kMaxChunks * (kBlockShortSide / kRepeatLanes + 1);

  const ShapeRun longer_;
  const ShapeRun shorter_;
  const uint32_t chunks_;
  const uint32_t words_;
  uint32_t word_ = 0;
  uint64_t near_[kMaxWords];  // The strips that Next has yet to list.
};

}  // namespace cannery
