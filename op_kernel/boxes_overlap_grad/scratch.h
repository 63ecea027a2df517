// The UB that the gradient needs beside the pair engine. For host and kernel.
#pragma once

#include "../boxes/pair_scratch.h"

namespace cannery {

// The temporaries of PairGrads with grad_out, and those of ColumnGradients.
constexpr TileBudget kPairGradTiles = {9, 20};
constexpr TileBudget kColumnGradientTiles = {3, 4};

// The sums of a block's boxes. They last from the block's first pair to its last.
CANNERY_HOST_DEVICE Tile<float> TakeBlockSums(Arena& arena, uint32_t grads, uint32_t sum_pitch) {
  return arena.Take(RoundUp(grads * sum_pitch, kBankLanes));
}

// HitSummer adds up this many hits at a time.
constexpr uint32_t kHitChunk = kRepeatLanes;
// The extra block puts the derivatives of one hit into different banks.
constexpr uint32_t kHitBlocksPitch = (kHitChunk + 1) * kBlockLanes;

// Both arrays of derivatives hold a's and then b's.
struct HitSumScratch {
  CANNERY_HOST_DEVICE HitSumScratch(Arena arena, uint32_t grads)
      : fetched(arena.Take(kHitChunk * kBlockLanes)),
        fetched_offsets(arena.Take<int32_t>(kHitChunk)),
        grad_out(arena.Take(kHitChunk)),
        packed(arena.Take(2 * grads * kHitChunk)),
        is_zero(arena.Take<uint8_t>(kBlockLanes)),
        blocks(arena.Take(2 * grads * kHitBlocksPitch)) {}

  Tile<float> fetched;  // The grad_out of each hit, in a block of its own.
  Tile<int32_t> fetched_offsets;
  Tile<float> grad_out;
  Tile<float> packed;  // For each derivative, a lane for each hit.
  Tile<uint8_t> is_zero;
  Tile<float> blocks;  // For each derivative, a block for each hit.
};

// SumNanPairs takes tiles of this many rows.
constexpr uint32_t kNanTileRows = 96;

struct NanSumScratch {
  CANNERY_HOST_DEVICE explicit NanSumScratch(Arena arena)
      : row_marks(arena.Take(kBlockShapes)),
        column_marks(arena.Take(kBlockShapes)),
        row_sums(arena.Take(kBlockShapes)),
        column_sums(arena.Take(kBlockShapes)),
        temporaries(arena.TakeLanes(TileBudget{1, 1}, kNanTileRows * kRepeatLanes)),
        row_blocks(arena.Take(kNanTileRows * kBlockLanes)),
        blocks(arena.Take(kNanTileRows * kBlockLanes)),
        totals(arena.Take(kNanTileRows)),
        is_zero(arena.Take<uint8_t>(kNanTileRows * kRepeatLanes / 32)) {}

  Tile<float> row_marks;  // 0 or NaN for each shape.
  Tile<float> column_marks;
  Tile<float> row_sums;
  Tile<float> column_sums;
  TileLanes temporaries;
  Tile<float> row_blocks;  // The marks of a tile's rows.
  Tile<float> blocks;      // These two are for TileSums::AddRows.
  Tile<float> totals;
  Tile<uint8_t> is_zero;
};

// Putting the gradients of `lanes` boxes back into the order of GM.
struct WriterScratch {
  CANNERY_HOST_DEVICE WriterScratch(Arena& arena, uint32_t columns, uint32_t lanes)
      : rows(arena.Take(columns * lanes)),
        offsets(arena.Take<int32_t>(columns * kRepeatLanes)),
        box_offsets(arena.Take<int32_t>(columns * kRepeatLanes)) {}

  Tile<float> rows;
  Tile<int32_t> offsets;  // Where each value of one repeat of boxes lies among the columns.
  Tile<int32_t> box_offsets;
};

// The final merge of `step` boxes. The sums of all regions come in first, and their totals stay at the start.
struct MergeScratch {
  CANNERY_HOST_DEVICE MergeScratch(Arena arena, uint32_t columns, uint32_t grads, uint32_t regions,
                                   uint32_t step)
      : lanes(RoundUp(step, kBankLanes)),
        partials(Arena(arena).Take(Max(regions, 1u) * grads * step)),
        totals(arena.Take(grads * lanes)),
        raw(arena.Take(columns * lanes)),
        writer(arena, columns, lanes),
        split(arena, columns, lanes),
        temporaries(arena.TakeLanes(kColumnGradientTiles, lanes)) {}

  uint32_t lanes;
  Tile<float> partials;
  Tile<float> totals;
  Tile<float> raw;
  WriterScratch writer;
  SplitScratch split;
  TileLanes temporaries;
};

}  // namespace cannery
