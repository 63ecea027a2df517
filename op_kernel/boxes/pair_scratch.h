// Where the pair engine keeps everything in UB. The kernel builds these structs to get its tiles, and the
// host builds them to choose the sizes in PairsTiling.
//
// The table lasts for the whole kernel. The stages (loading, culling, lists and grids) run in turn, and each
// lays its tiles over the same spare arena.
#pragma once

#include "../common/arena.h"
#include "pairs_tiling.h"

namespace cannery {

// Equally long tiles that lie end to end.
struct TileArray {
  CANNERY_HOST_DEVICE TileArray() {}
  CANNERY_HOST_DEVICE TileArray(Arena& arena, uint32_t tiles, uint32_t tile_lanes)
      : all(arena.Take(tiles * tile_lanes)), count(tiles), lanes(tile_lanes) {}

  CANNERY_HOST_DEVICE Tile<float> operator[](uint32_t tile) const {
    return SubTile(all, tile * lanes, lanes);
  }

#ifdef __NPU_ARCH__
  // Points `tiles` at the first `used` tiles, from lane `first` on.
  __aicore__ inline void List(Tile<float>* tiles, uint32_t used, uint32_t first) const {
    const uint32_t length = lanes;
    Tile<float> rest = all;
    for (uint32_t tile = 0; tile < used; ++tile, rest = rest[length])
      tiles[tile] = SubTile(rest, first, length - first);
  }
#endif

  Tile<float> all;
  uint32_t count;
  uint32_t lanes;
};

// Prepared shapes, with one tile for each field.
struct ShapeTable {
  CANNERY_HOST_DEVICE ShapeTable(Arena& arena, uint32_t field_count, uint32_t lanes, uint32_t ramp_lanes)
      : ramp(arena.Take<int32_t>(ramp_lanes)) {
    arena.SwitchBanks();  // The fields are odd, because preparing mostly reads one with an even temporary.
    fields = TileArray(arena, field_count, lanes);
    arena.SwitchBanks();
  }
  CANNERY_HOST_DEVICE ShapeTable(Arena& arena, const PairsTiling& tiling)
      : ShapeTable(arena, Max(tiling.a.fields, tiling.b.fields), tiling.table_lanes, kBlockShapes) {
    finite_rows = arena.Take<uint64_t>(kRepeatLanes);
    finite_columns = arena.Take<uint64_t>(kRepeatLanes);
  }

  Tile<int32_t> ramp;  // 0, 1, 2...
  TileArray fields;
  Tile<uint64_t> finite_rows;  // A bit for each shape, once CullFinite has run.
  Tile<uint64_t> finite_columns;
};

// Taking shapes apart into columns. The columns stay reserved in the arena, and the offsets do not.
struct SplitScratch {
  CANNERY_HOST_DEVICE SplitScratch(Arena& arena, uint32_t column_count, uint32_t lanes)
      : columns(arena, column_count, lanes), offsets(Arena(arena).Take<int32_t>(lanes)) {}

  TileArray columns;
  Tile<int32_t> offsets;
};

struct LoadScratch {
  CANNERY_HOST_DEVICE LoadScratch(Arena& arena, const ShapeSizes& shape, uint32_t lanes)
      : raw(arena.Take(shape.columns * lanes)),
        split(arena, shape.columns, lanes),
        after_columns(arena),
        temporaries(arena.TakeLanes(shape.prepare_tiles, lanes)) {}

  Tile<float> raw;  // The shapes as they lie in GM.
  SplitScratch split;
  Arena after_columns;  // This is free once the shapes are prepared.
  TileLanes temporaries;
};

enum BoundSide : uint32_t { kLowX, kLowY, kHighX, kHighY, kBoundSides };
constexpr uint32_t kAxes = kHighX;

// The bounds of a table's shapes. They stay reserved in the arena, and the temporaries do not.
struct BoundsScratch {
  CANNERY_HOST_DEVICE BoundsScratch(Arena& arena, const PairsTiling& tiling)
      : sides(arena, kBoundSides, kBlockShapes),
        a_temporaries(Arena(arena).TakeLanes(tiling.a.bounds_tiles, kBlockShapes)),
        b_temporaries(Arena(arena).TakeLanes(tiling.b.bounds_tiles, kBlockShapes)) {}

  TileArray sides;
  TileLanes a_temporaries;
  TileLanes b_temporaries;
};

// A mask for each of the four comparisons that tell whether two bounds meet. The first is also their result.
struct BoundsTestScratch {
  CANNERY_HOST_DEVICE BoundsTestScratch(Arena& arena, const Tile<uint16_t>& result, uint32_t floats)
      : masks{result, TakeOnOtherBanks(arena, floats), TakeOnOtherBanks(arena, floats),
              TakeOnOtherBanks(arena, floats)} {}

  Tile<uint16_t> masks[kBoundSides];

 private:
  static CANNERY_HOST_DEVICE Tile<uint16_t> TakeOnOtherBanks(Arena& arena, uint32_t floats) {
    arena.SwitchBanks();
    return arena.Take<uint16_t>(floats);
  }
};

constexpr uint32_t kPairMaskFloats = kBlockPairs / 32;  // A bit for each pair of a block.
// 16 bits for each pair of the words that hold a near pair.
constexpr uint32_t kCandidateFloats = kMaxNearWords * kWordPairs / 2;

// Culling has three steps. Each of the first two lies over tiles that only the later ones need.
struct CullScratch {
  // Step 1 compares bounds, and sets a bit of near_mask for each near pair.
  struct Marking {
    CANNERY_HOST_DEVICE Marking(Arena arena, const PairsTiling& tiling, const Tile<uint16_t>& near_mask)
        : bounds(arena, tiling),
          row_spans(arena, kAxes, 2 * kBlockShortSide * kBlockLanes),
          lane_spans(arena, kAxes, 2 * kBlockShapes),
          test(arena, near_mask, kPairMaskFloats) {}

    BoundsScratch bounds;
    // For each axis, the lows and the highs as PairCull compares them.
    TileArray row_spans;  // A block for each shape of the shorter side.
    TileArray lane_spans;
    BoundsTestScratch test;
  };

  // Step 2 keeps the words of near_mask that are not 0.
  struct WordFilter {
    CANNERY_HOST_DEVICE explicit WordFilter(Arena arena)
        : words_as_half(arena.Take(kPairMaskFloats)),
          steps(arena.Take<int16_t>(kBlockShapes / 2)),
          first_pairs(arena.Take<int16_t>(kPairMaskFloats)),
          nonzero_mask(arena.Take<uint16_t>(kPairMaskFloats / kWordPairs)) {}

    Tile<float> words_as_half;
    Tile<int16_t> steps;  // 0, kWordPairs, 2 * kWordPairs...
    Tile<int16_t> first_pairs;
    Tile<uint16_t> nonzero_mask;
  };

  CANNERY_HOST_DEVICE CullScratch(Arena arena, const PairsTiling& tiling)
      : early(Arena(arena).TakeArena(2 * kCandidateFloats + 2 * kPairMaskFloats)),
        near_pairs(arena.Take<int16_t>(kCandidateFloats)),
        candidates(arena.Take<int16_t>(kCandidateFloats)),
        kept_words(arena.Take<uint16_t>(kPairMaskFloats)),
        kept_first_pairs(arena.Take<int16_t>(kPairMaskFloats)),
        near_mask(arena.Take<uint16_t>(kPairMaskFloats)),
        marking(early, tiling, near_mask),
        filter(early) {}

  Arena early;
  Tile<int16_t> near_pairs;  // Step 3 leaves the result here, where NearList finds it.
  Tile<int16_t> candidates;  // The numbers of all pairs of the kept words.
  Tile<uint16_t> kept_words;
  Tile<int16_t> kept_first_pairs;
  Tile<uint16_t> near_mask;
  Marking marking;
  WordFilter filter;
};

// The numbers of a culled block's near pairs. They must last until all of them have been computed.
struct NearList {
  CANNERY_HOST_DEVICE explicit NearList(Arena arena)
      : numbers(arena.Take<int16_t>(RoundUp(kBlockPairs / kSparseShare / 2, kBankLanes))), rest(arena) {}

  Tile<int16_t> numbers;
  Arena rest;
};

// A list of pairs, one to a lane.
struct ListScratch {
  CANNERY_HOST_DEVICE ListScratch(Arena arena, const PairsTiling& tiling)
      : rows(arena.Take(tiling.list_lanes)),
        columns(arena.Take(tiling.list_lanes)),
        temporaries(
            arena.TakeLanes(TileBudget{Max(tiling.formula_tiles.even, 4u), Max(tiling.formula_tiles.odd, 1u)},
                            tiling.list_lanes)),
        values(arena.Take(tiling.list_lanes)),
        after_values(arena),
        a_fields(arena, tiling.a.fields, tiling.list_lanes) {
    arena.SwitchBanks();
    b_fields = TileArray(arena, tiling.b.fields, tiling.list_lanes);
  }

  Tile<float> rows;
  Tile<float> columns;
  TileLanes temporaries;  // The list itself uses up to 4 even and 1 odd before the formula runs.
  Tile<float> values;
  Arena after_values;  // This is free once the formula has run.
  TileArray a_fields;
  TileArray b_fields;
};

// Packing the hits of a list. These tiles lie over its gathered fields.
struct HitScratch {
  CANNERY_HOST_DEVICE HitScratch(Arena arena, uint32_t list_lanes)
      : values(arena.Take(list_lanes)),
        places(arena.Take<int32_t>(list_lanes)),
        spare(arena),
        all_places(arena.Take<int32_t>(list_lanes)),
        hit_mask(arena.Take<uint16_t>(kBankLanes)) {}

  Tile<float> values;
  Tile<int32_t> places;
  Arena spare;  // This is free once the hits are packed.
  Tile<int32_t> all_places;
  Tile<uint16_t> hit_mask;
};

// For the host: the arena that PairHits::spare will be.
CANNERY_HOST_DEVICE Arena SpareBesideHits(const Arena& spare, const PairsTiling& tiling) {
  return HitScratch(ListScratch(NearList(spare).rest, tiling).after_values, tiling.list_lanes).spare;
}

struct GridScratch {
  CANNERY_HOST_DEVICE GridScratch(Arena arena, const PairsTiling& tiling)
      : temporaries(arena.TakeLanes(tiling.formula_tiles, tiling.tile_lanes())),
        row_fields(arena, tiling.a.fields,
                   RoundUp(tiling.grid_rows + kBlockLanes - 1, kBlockLanes) * kBlockLanes) {}

  TileLanes temporaries;
  TileArray row_fields;  // A block for each row, from the last multiple of kBlockLanes before the grid on.
};

// Aligned pairs have no stages but loading and the formula. One table holds a's shapes and then b's.
struct AlignedScratch {
  CANNERY_HOST_DEVICE AlignedScratch(Arena arena, const AlignedTiling& tiling)
      : table(arena, tiling.shape.fields, 2 * tiling.tile_lanes + kBankLanes, kBlockShapes),
        load(arena, tiling.shape, table.fields.lanes),
        half_split(Arena(load.after_columns).Take(tiling.shape.columns * table.fields.lanes)) {
    Arena formula_arena = load.after_columns;
    formula_arena.SwitchBanks();  // The formula's even tiles then have the parity of a's fields.
    temporaries = formula_arena.TakeLanes(tiling.formula_tiles, tiling.tile_lanes);
  }

  ShapeTable table;
  LoadScratch load;
  Tile<float> half_split;  // The spare tile of ColumnSplitter.
  TileLanes temporaries;
};

}  // namespace cannery
