// Best values with their indices, and the two ways to combine them. The lowest index always wins a tie.
#pragma once

#include "../boxes/grid_lanes.h"
#include "../common/arena.h"
#include "../common/pair.h"
#include "../match_boxes_tiling.h"

namespace cannery {

// Values are never negative, so they order as their bits do. Until they are stored they hold infinity for
// NaN; no overlap of finite boxes is infinite.
using Matches = Indexed<float, int32_t>;
constexpr uint32_t kInfinityBits = 0x7f800000;
constexpr auto kIndexLimit = static_cast<int32_t>(kMaxMatchBoxes);

__aicore__ inline Matches TakeMatches(Arena& arena, uint32_t lanes) {
  return {arena.Take(lanes), arena.Take<int32_t>(lanes)};
}

__aicore__ inline void FillMatches(const Matches& matches, uint32_t count, int32_t index) {
  AscendC::Duplicate(matches.values, 0.0f, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
  AscendC::Duplicate(matches.indices, index, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
}

// Keeps in `best` whichever is larger. `later` has the higher indices.
__aicore__ inline void MergeMatches(Arena arena, const Matches& best, const Matches& later, uint32_t count) {
  TileLanes v = arena.TakeLanes({0, 1}, RoundUp(count, kBankLanes));
  v.set_count(RoundUp(count, kRepeatLanes));
  PairArgExtreme(v, Extreme::kMax, best, best, later);
}

// Consecutive rows of a grid that compete for the same boxes: those from `first_box` on, one to a column.
struct Stack {
  uint16_t first_row;
  uint8_t rows;
  uint16_t first_box;  // A multiple of kRepeatLanes.
};

__aicore__ inline Stack StackOf(uint32_t first_row, uint32_t rows, uint32_t first_box) {
  return {static_cast<uint16_t>(first_row), static_cast<uint8_t>(rows), static_cast<uint16_t>(first_box)};
}

struct Candidates {
  GridOperand values;
  GridOperand indices;  // Of int32_t, below kIndexLimit.
  uint32_t columns;
};

// Lets the candidates compete with the matches of `boxes` boxes. The stacks cover the rows in order. Takes
// kRepeatLanes floats for each row, and a float for each box.
__aicore__ inline void ImproveByStacks(Arena arena, const Matches& best, uint32_t boxes,
                                       const Candidates& grid, const Stack* stacks, uint32_t count) {
  const uint32_t rows = stacks[count - 1].first_row + stacks[count - 1].rows;
  const auto lanes = static_cast<int32_t>(rows * kRepeatLanes);
  const auto box_lanes = static_cast<int32_t>(RoundUp(boxes, kRepeatLanes));
  const uint64_t columns = grid.columns;
  const uint8_t pitch = grid.values.repeat_stride;
  const Tile<int32_t> bits = As<int32_t>(grid.values.tile), best_bits = As<int32_t>(best.values);
  // A rank is an index, with a penalty unless its value is the best. The matches so far are ranked as well.
  const Tile<int32_t> rank = arena.Take<int32_t>(lanes + box_lanes), old_rank = rank[lanes];

  AscendC::Adds(old_rank, best_bits, 0, box_lanes);
  // With a repeat stride of 0, Max and Min may read their own destination as the second source.
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    const Tile<int32_t> top = best_bits[stack->first_box];
    AscendC::Max(top, bits[stack->first_row * pitch * kBlockLanes], top, columns, stack->rows,
                 {1, 1, 1, 0, pitch, 0});
  }
  AscendC::Sub(old_rank, best_bits, old_rank, box_lanes);
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    AscendC::Sub(rank[stack->first_row * kRepeatLanes], best_bits[stack->first_box],
                 bits[stack->first_row * pitch * kBlockLanes], columns, stack->rows, {1, 1, 1, 8, 0, pitch});
  }
  AscendC::Mins(rank, rank, 1, lanes + box_lanes);
  AscendC::Muls(rank, rank, kIndexLimit, lanes + box_lanes);
  AscendC::Add(best.indices, best.indices, old_rank, box_lanes);
  AscendC::Add(rank, rank, As<int32_t>(grid.indices.tile), columns, static_cast<uint8_t>(rows),
               StridesOf(As<float>(rank), grid.indices));
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    const Tile<int32_t> first = best.indices[stack->first_box];
    AscendC::Min(first, rank[stack->first_row * kRepeatLanes], first, columns, stack->rows,
                 {1, 1, 1, 0, 8, 0});
  }
}

}  // namespace cannery
