// Best values with their indices, and the two ways to combine them. The lowest index always wins a tie.
#pragma once

#include "../common/arena.h"
#include "../common/grid_lanes.h"
#include "../common/pair.h"

namespace cannery {

// Values are never negative, so they order as their bits do. Until they are stored they hold infinity for
// NaN; no overlap of finite boxes is infinite.
using Matches = Indexed<float, int32_t>;
constexpr uint32_t kInfinityBits = 0x7f800000;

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
  GridOperand indices;  // Of int32_t, below 2^30.
  uint32_t columns;
};

// The best candidate for each of `boxes` boxes; 0 where no stack has any. The stacks cover the rows in order.
// Takes kRepeatLanes floats for each row.
__aicore__ inline void ReduceStacks(Arena arena, const Matches& top, uint32_t boxes, const Candidates& grid,
                                    const Stack* stacks, uint32_t count) {
  constexpr int32_t kPenalty = 1 << 30;
  const uint32_t rows = stacks[count - 1].first_row + stacks[count - 1].rows;
  const auto lanes = static_cast<int32_t>(rows * kRepeatLanes);
  const uint64_t columns = grid.columns;
  const uint8_t pitch = grid.values.repeat_stride;
  const Tile<int32_t> bits = As<int32_t>(grid.values.tile), top_bits = As<int32_t>(top.values);
  const Tile<int32_t> rank = arena.Take<int32_t>(lanes);

  // With a repeat stride of 0, Max and Min may read their own destination as the second source.
  FillMatches(top, boxes, kPenalty);
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    const Tile<int32_t> best = top_bits[stack->first_box];
    AscendC::Max(best, bits[stack->first_row * pitch * kBlockLanes], best, columns, stack->rows,
                 {1, 1, 1, 0, pitch, 0});
  }
  // A candidate's rank is its index, with a penalty unless it has the best value.
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    AscendC::Sub(rank[stack->first_row * kRepeatLanes], top_bits[stack->first_box],
                 bits[stack->first_row * pitch * kBlockLanes], columns, stack->rows, {1, 1, 1, 8, 0, pitch});
  }
  AscendC::Mins(rank, rank, 1, lanes);
  AscendC::Muls(rank, rank, kPenalty, lanes);
  AscendC::Add(rank, rank, As<int32_t>(grid.indices.tile), columns, static_cast<uint8_t>(rows),
               StridesOf(As<float>(rank), grid.indices));
  for (const Stack* stack = stacks; stack < stacks + count; ++stack) {
    const Tile<int32_t> best = top.indices[stack->first_box];
    AscendC::Min(best, rank[stack->first_row * kRepeatLanes], best, columns, stack->rows, {1, 1, 1, 0, 8, 0});
  }
}

}  // namespace cannery
