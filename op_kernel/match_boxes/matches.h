// The ways to improve best matches. The lowest index always wins a tie.
//
// No value is negative, so values order as their bits do. Until it is stored, NaN is held as infinity, which
// no overlap of finite boxes can be.
#pragma once

#include "../boxes/grid_lanes.h"
#include "../match_boxes_tiling.h"
#include "scratch.h"

namespace cannery {

constexpr uint32_t kInfinityBits = 0x7f800000;
constexpr auto kIndexLimit = static_cast<int32_t>(kMaxMatchBoxes);

__aicore__ inline void FillMatches(const Matches& matches, uint32_t count, int32_t index) {
  ordered::Duplicate(matches.values, 0.0f, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
  AscendC::Duplicate(matches.indices, index, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
}

// What a reduction makes of NaN, and of its index, is not documented for every chip. Infinity is safe.
__aicore__ inline void ReplaceNan(TileLanes v, const Tile<float>& values, uint32_t count) {
  v.set_count(count);
  const auto is_number = v.NewMask();
  const Tile<float> infinity = v.Odd();
  v.Equal(is_number, values, values);
  AscendC::Duplicate(As<uint32_t>(infinity), kInfinityBits, v.count());
  v.Select(values, is_number, values, infinity);
}

// Offers one box a match on the scalar unit. `bits` are those of its value.
__aicore__ inline void ImproveOne(const Matches& best, uint32_t box, uint32_t bits, int32_t index) {
  const Tile<uint32_t> best_bits = As<uint32_t>(best.values);
  if (bits <= best_bits.GetValue(box)) return;
  best_bits.SetValue(box, bits);
  best.indices.SetValue(box, index);
}

// Offers each of `count` boxes its match in `later`, whose indices are higher than those in `best`.
__aicore__ inline void MergeMatches(TileLanes v, const Matches& best, const Matches& later, uint32_t count) {
  v.set_count(RoundUp(count, kRepeatLanes));
  const auto improves = v.NewMask();
  v.Less(improves, best.values, later.values);
  v.Select(As<float>(best.indices), improves, As<float>(later.indices), As<float>(best.indices));
  v.Also().Max(best.values, best.values, later.values);
}

// A stack is a run of a grid's rows that hold candidates for the same boxes, one box to a column.
struct Stack {
  uint16_t first_row;
  uint8_t rows;
  uint16_t first_box;  // A multiple of kRepeatLanes.
};

__aicore__ inline Stack StackOf(uint32_t first_row, uint32_t rows, uint32_t first_box) {
  return {static_cast<uint16_t>(first_row), static_cast<uint8_t>(rows), static_cast<uint16_t>(first_box)};
}

// Stacks that cover the rows of a grid in order.
struct Stacks {
  __aicore__ inline const Stack* begin() const { return first; }
  __aicore__ inline const Stack* end() const { return first + count; }
  __aicore__ inline uint32_t rows() const { return first[count - 1].first_row + first[count - 1].rows; }

  const Stack* first;
  uint32_t count;
};

struct Candidates {
  GridOperand values;
  GridOperand indices;  // These are int32_t, and below kIndexLimit.
  uint32_t columns;
};

// d = the larger or the smaller of a and b, row by row.
template <bool kLarger>
__aicore__ inline void TakeExtreme(const Tile<int32_t>& d, const Tile<int32_t>& a, const Tile<int32_t>& b,
                                   uint64_t columns, uint32_t rows,
                                   const AscendC::BinaryRepeatParams& strides) {
  if constexpr (kLarger) {
    AscendC::Max(d, a, b, columns, static_cast<uint8_t>(rows), strides);
  } else {
    AscendC::Min(d, a, b, columns, static_cast<uint8_t>(rows), strides);
  }
}

// Takes the largest or the smallest of each column of each stack into the lane of its box in `extremes`. The
// rows of `grid` are `pitch` blocks apart. It may overwrite `spare`, a grid of whole repeats, which may be
// `grid` itself.
template <bool kLargest>
__aicore__ inline void FoldStacks(const Tile<int32_t>& extremes, const Tile<int32_t>& grid, uint8_t pitch,
                                  uint64_t columns, const Stacks& stacks,
                                  [[maybe_unused]] const Tile<int32_t>& spare) {
#if __NPU_ARCH__ == 3510
  // On ascend950 no repeat may read what an earlier one wrote, so the stacks are halved.
  constexpr uint8_t kWhole = kRepeatBlocks;
  Tile<int32_t> rows = grid;
  for (uint32_t level = 0, taller = 1; taller != 0; ++level, rows = spare, pitch = kWhole) {
    taller = 0;
    WaitForVector();  // for the level before
    for (const Stack& stack : stacks) {
      const uint32_t left = ((stack.rows - 1u) >> level) + 1, half = left / 2, upper = left - half;
      const Tile<int32_t> first = rows[stack.first_row * pitch * kBlockLanes],
                          d = spare[stack.first_row * kRepeatLanes];
      if (half > 0)
        TakeExtreme<kLargest>(d, first, first[upper * pitch * kBlockLanes], columns, half,
                              {1, 1, 1, kWhole, pitch, pitch});
      if (level == 0 && upper > half) {  // The middle row has no partner.
        const Tile<int32_t> middle = first[half * pitch * kBlockLanes];
        TakeExtreme<kLargest>(d[half * kRepeatLanes], middle, middle, columns, 1, {});
      }
      taller |= upper - 1;
    }
  }
#endif
  uint32_t previous_box = UINT32_MAX;
  for (const Stack& stack : stacks) {
    // Stacks of rising boxes share no lane of `extremes`.
    if (stack.first_box <= previous_box) WaitForVector();  // for the grid, and for earlier stacks of the box
    previous_box = stack.first_box;
    const Tile<int32_t> extreme = extremes[stack.first_box];
#if __NPU_ARCH__ == 3510
    TakeExtreme<kLargest>(extreme, spare[stack.first_row * kRepeatLanes], extreme, columns, 1, {});
#else  // With a repeat stride of 0, Max and Min may read their own destination as the second source.
    TakeExtreme<kLargest>(extreme, grid[stack.first_row * pitch * kBlockLanes], extreme, columns, stack.rows,
                          {1, 1, 1, 0, pitch, 0});
#endif
  }
}

// Offers `boxes` boxes the candidates of a grid. It first finds each box's best value. It then ranks every
// candidate, and the old match, by its index plus kIndexLimit if its value is not that best. The lowest rank
// is the index of the winner.
__aicore__ inline void ImproveByStacks(const Tile<int32_t>& ranks, const Matches& best, uint32_t boxes,
                                       const Candidates& grid, const Stacks& stacks) {
  const auto lanes = static_cast<int32_t>(stacks.rows() * kRepeatLanes);
  const auto box_lanes = static_cast<int32_t>(RoundUp(boxes, kRepeatLanes));
  const uint64_t columns = grid.columns;
  const uint8_t pitch = grid.values.repeat_stride;
  const Tile<int32_t> bits = As<int32_t>(grid.values.tile), best_bits = As<int32_t>(best.values);
  const Tile<int32_t> old_bits = ranks[lanes];

  ordered::Adds(old_bits, best_bits, 0, box_lanes);
  FoldStacks<true>(best_bits, bits, pitch, columns, stacks, ranks);

  // A penalty starts as the distance from the best value. The old matches' follow the candidates'.
  const Tile<int32_t>&penalties = ranks, &old_penalties = old_bits;
  ordered::Sub(old_penalties, best_bits, old_bits, box_lanes);
  for (const Stack& stack : stacks) {
    AscendC::Sub(penalties[stack.first_row * kRepeatLanes], best_bits[stack.first_box],
                 bits[stack.first_row * pitch * kBlockLanes], columns, stack.rows, {1, 1, 1, 8, 0, pitch});
  }
  ordered::Mins(penalties, penalties, 1, lanes + box_lanes);
  ordered::Muls(penalties, penalties, kIndexLimit, lanes + box_lanes);

  ordered::Add(best.indices, best.indices, old_penalties, box_lanes);
  AscendC::Add(ranks, penalties, As<int32_t>(grid.indices.tile), columns, static_cast<uint8_t>(stacks.rows()),
               StridesOf(As<float>(penalties), grid.indices));
  FoldStacks<false>(best.indices, ranks, kRepeatBlocks, columns, stacks, ranks);
}

// ImproveByStacks for a grid whose row i comes from the box with index first_index + row_boxes[i].
__aicore__ inline void ImproveByRows(const ColumnTopScratch& scratch, const Matches& best, uint32_t boxes,
                                     const GridOperand& values, uint32_t columns, const Stacks& stacks,
                                     const Tile<int32_t>& row_boxes, int32_t first_index) {
  ordered::Adds(scratch.row_indices, row_boxes, first_index,
                static_cast<int32_t>(RoundUp(stacks.rows(), kRepeatLanes)));
  SpreadToBlocks(scratch.index_blocks, scratch.row_indices, stacks.rows());
  ImproveByStacks(scratch.ranks, best, boxes, {values, PerRow(As<float>(scratch.index_blocks)), columns},
                  stacks);
}

// What every strategy works on: the matches of a block's boxes, and the indices that its first boxes have.
struct MatchBlock {
  const MatchScratch& own;
  int32_t first_row;
  int32_t first_column;
};

}  // namespace cannery
