// The UB that matching needs beside the pair engine. For host and kernel.
//
// MatchScratch is the kernel's own. Every other layout here borrows the engine's spare arena for one step.
#pragma once

#include "../boxes/label_scratch.h"
#include "../common/core_barrier.h"
#include "../common/wide_indices.h"

namespace cannery {

constexpr uint32_t kMaxStrips = 32;
constexpr uint32_t kMaxChunks = kBlockShapes / kRepeatLanes;  // The repeats that one side of a block fills.

// Best values, and the indices of the boxes that gave them.
struct Matches {
  static CANNERY_HOST_DEVICE Matches Take(Arena& arena, uint32_t lanes) {
    return {arena.Take(lanes), arena.Take<int32_t>(lanes)};
  }

  Tile<float> values;
  Tile<int32_t> indices;
};

struct MatchScratch {
  CANNERY_HOST_DEVICE MatchScratch(Arena arena, const PairsTiling& tiling, const BlockCuts& cuts)
      : barrier_flags(arena.Take<int32_t>(kBarrierWords)),
        values(arena.Take(tiling.tile_lanes())),
        rows(Matches::Take(arena, LanesOf(cuts, cuts.rows))),
        columns(Matches::Take(arena, LanesOf(cuts, cuts.columns))),
        row_tops(Arena(arena).Take(2 * LanesOf(cuts, cuts.rows))),
        hit_places(Arena(arena).Take<int32_t>(tiling.list_lanes)),
        strip_tops(arena.Take(2 * kMaxStrips)),
        strip_boxes(arena.Take<int32_t>(kRepeatLanes)) {}

  Tile<int32_t> barrier_flags;
  Tile<float> values;  // The results of a tile, a list of hits or a list of strips.
  Matches rows;
  Matches columns;

  // The rest share their UB, because a block uses one strategy. A top is the largest
  // value of a row followed by its lane, as WholeReduceMax writes them.
  Tile<float> row_tops;
  Tile<int32_t> hit_places;
  Tile<float> strip_tops;
  Tile<int32_t> strip_boxes;

 private:
  // Room for one side of the largest block. Two sides of kBlockShapes would not fit beside the widest table.
  static CANNERY_HOST_DEVICE uint32_t LanesOf(const BlockCuts& cuts, const AxisCut& side) {
    return RoundUp(cuts.block_batches * side.block, kBankLanes);
  }
};

// Storing a block's matches as results.
CANNERY_HOST_DEVICE WideIndices TakeWideIndices(Arena arena) { return {arena, kBlockShapes}; }

// Matching the boxes that are not finite. A mask has kBlockShapes bits for the rows, and then for the
// columns.
struct NanScratch {
  static constexpr uint32_t kMaskFloats = 2 * kBlockShapes / 32;

  CANNERY_HOST_DEVICE explicit NanScratch(Arena arena)
      : temporaries(arena.TakeLanes(TileBudget{1, 2}, kBlockShapes)),
        done_mask(arena.Take<uint16_t>(kMaskFloats)),
        label_mask(arena.Take<uint16_t>(kMaskFloats)),
        nan_mask(arena.Take<uint16_t>(kMaskFloats)) {}

  TileLanes temporaries;
  Tile<uint16_t> done_mask;   // The boxes that are finite, or whose label is done.
  Tile<uint16_t> label_mask;  // The boxes of the label at hand.
  Tile<uint16_t> nan_mask;    // Those of them that are not finite.
};

// Temporaries for ReplaceNan, MergeMatches and CountWithinBatch.
CANNERY_HOST_DEVICE TileLanes TakeNanLanes(Arena arena, const PairsTiling& tiling) {
  return arena.TakeLanes(TileBudget{0, 2}, tiling.tile_lanes());
}
CANNERY_HOST_DEVICE TileLanes TakeMergeLanes(Arena arena) {
  return arena.TakeLanes(TileBudget{0, 1}, kBlockShapes);
}
CANNERY_HOST_DEVICE TileLanes TakeBatchLanes(Arena arena) {
  return arena.TakeLanes(TileBudget{1, 1}, kBlockShapes);
}

// For ImproveByStacks on a grid of at most `rows` rows.
CANNERY_HOST_DEVICE Tile<int32_t> TakeRanks(Arena& arena, uint32_t rows) {
  return arena.Take<int32_t>(rows * kRepeatLanes + kBlockShapes);
}

// Finding the best row for each column of a tile, or of a list of strips.
struct ColumnTopScratch {
  CANNERY_HOST_DEVICE ColumnTopScratch(Arena arena, const PairsTiling& tiling) {
    const uint32_t rows = Max(tiling.grid_rows, tiling.list_lanes / kBlockLanes);
    arena.SwitchBanks();
    row_indices = arena.Take<int32_t>(RoundUp(rows, kBankLanes));
    index_blocks = arena.Take<int32_t>(RoundUp(rows * kBlockLanes, kBankLanes));
    ranks = TakeRanks(arena, rows);
  }

  Tile<int32_t> row_indices;
  Tile<int32_t> index_blocks;
  Tile<int32_t> ranks;
};

// Taking row_tops apart into values and indices.
struct RowTopScratch {
  CANNERY_HOST_DEVICE explicit RowTopScratch(Arena arena)
      : offsets(arena.Take<int32_t>(kBlockShapes)),
        tops(Matches::Take(arena, kBlockShapes)),
        temporaries(TakeMergeLanes(arena)) {}

  Tile<int32_t> offsets;
  Matches tops;
  TileLanes temporaries;
};

// SortedHits sorts up to kBlockShapes hits together with as many markers.
constexpr uint32_t kMaxRecords = 2 * kBlockShapes;

struct SortedHitsScratch {
  // The first sort orders the hits by value.
  struct ByValue {
    CANNERY_HOST_DEVICE explicit ByValue(Arena arena)
        : records{arena.Take(2 * kBlockShapes), arena.Take(2 * kBlockShapes)},
          row_starts(arena.Take<int32_t>(kBlockShapes)) {}

    Tile<float> records[2];
    Tile<int32_t> row_starts;
  };

  // The second sort orders them by box. The tops lie over its keys, and the temporaries over its records.
  struct ByBox {
    CANNERY_HOST_DEVICE explicit ByBox(Arena arena)
        : keys(arena.Take(kMaxRecords)),
          hit_offsets(arena.Take<int32_t>(kMaxRecords)),
          temporaries(TakeMergeLanes(arena)),
          records{arena.Take(2 * kMaxRecords), arena.Take(2 * kMaxRecords)},
          marker_offsets(arena.Take<int32_t>(kBlockShapes)),
          marker_mask(arena.Take<uint32_t>(kBankLanes)) {
      Arena over_keys(keys);
      tops = Matches::Take(over_keys, kBlockShapes);
    }

    Tile<float> keys;
    Tile<int32_t> hit_offsets;
    TileLanes temporaries;
    Tile<float> records[2];
    Tile<int32_t> marker_offsets;
    Tile<uint32_t> marker_mask;
    Matches tops;
  };

  CANNERY_HOST_DEVICE explicit SortedHitsScratch(Arena arena)
      : values(arena.Take(kBlockShapes + kBankLanes)),
        rows(arena.Take<int32_t>(kBlockShapes + kBankLanes)),
        columns(arena.Take<int32_t>(kBlockShapes + kBankLanes)),
        record_offsets(arena.Take<int32_t>(kMaxRecords)),
        by_value(arena),
        by_box(arena) {}

  // The hits by falling value, and then one of value 0 that stands for no hit.
  Tile<float> values;
  Tile<int32_t> rows;
  Tile<int32_t> columns;
  Tile<int32_t> record_offsets;  // Where each record of a sort starts, in bytes.
  ByValue by_value;
  ByBox by_box;
};

// Finding the strips whose bounds meet.
struct StripSearchScratch {
  CANNERY_HOST_DEVICE StripSearchScratch(Arena arena, const PairsTiling& tiling)
      : near_mask(arena.Take<uint16_t>(kBankLanes)),
        bounds(arena, tiling),
        chunk_bounds(arena, kBoundSides, 2 * kMaxChunks),
        chunk_blocks(arena, kBoundSides, 2 * kMaxChunks * kBlockLanes),
        test(arena, near_mask, kBankLanes) {}

  Tile<uint16_t> near_mask;
  BoundsScratch bounds;
  TileArray chunk_bounds;  // Each is followed by its lane, which ascend310p always writes.
  TileArray chunk_blocks;
  BoundsTestScratch test;
};

// Running the formula on a list of at most `strips` strips.
struct StripScratch {
  CANNERY_HOST_DEVICE StripScratch(Arena arena, const PairsTiling& tiling, uint32_t strips)
      : temporaries(arena.TakeLanes(tiling.formula_tiles, strips * kRepeatLanes)),
        chunk_fields(arena, tiling.a.fields, strips * kRepeatLanes),
        box_offsets(arena.Take<int32_t>(kMaxStrips)),
        box_fields(arena, tiling.a.fields, kMaxStrips),
        box_blocks(arena, tiling.a.fields, kMaxStrips * kBlockLanes) {}

  TileLanes temporaries;
  TileArray chunk_fields;  // A copy of each strip's chunk.
  Tile<int32_t> box_offsets;
  TileArray box_fields;  // A lane for each strip's box.
  TileArray box_blocks;  // A block for each strip's box.
};

// The final merge of `step` boxes, a multiple of kRepeatLanes, from all regions.
struct RegionMergeScratch {
  CANNERY_HOST_DEVICE RegionMergeScratch(Arena arena, uint32_t regions, uint32_t step)
      : merged(Matches::Take(arena, kBlockShapes)),
        wide(arena, kBlockShapes),
        partials(Matches::Take(arena, RoundUp(regions * step, kBankLanes))),
        ranks(TakeRanks(arena, regions * step / kRepeatLanes)) {}

  Matches merged;
  WideIndices wide;
  Matches partials;
  Tile<int32_t> ranks;
};

}  // namespace cannery
