// Sizes the tiles of the pair engine, by counting the same layouts that its kernels use.
#pragma once

#include <functional>
#include <stdexcept>

#include "../../op_kernel/boxes/pair_scratch.h"
#include "../common/cores.h"
#include "../common/plan.h"
#include "../common/scratch.h"

namespace cannery {

// The shapes and the formula of a call.
struct PairSizes {
  ShapeSizes a;
  ShapeSizes b;
  TileBudget formula_tiles;
};

// Builds some of a kernel's layouts in an arena, for a tiling that is being tried.
using LayOutPairs = std::function<void(Arena, const PairsTiling&)>;
using LayOutAligned = std::function<void(Arena, const AlignedTiling&)>;

// The floats of UB, rounded down so that the tile after the engine's arena is even.
inline uint32_t EvenUbFloats(const Chip& chip) {
  return RoundDown(chip.ub_bytes / sizeof(float), kBankLanes);
}

// The floats that the engine's arena needs, if the kernel lays `borrowed` over its spare part.
inline uint32_t EngineFloats(const PairsTiling& tiling, const LayOutPairs& borrowed) {
  return ScratchFloats([&](Arena& arena) {
    ShapeTable(arena, tiling);
    for (const ShapeSizes& shape : {tiling.a, tiling.b}) {
      Arena spare = arena;
      LoadScratch(spare, shape, tiling.table_lanes);
    }
    CullScratch(arena, tiling);
    GridScratch(arena, tiling);
    SpareBesideHits(arena, tiling);  // This lays out a list with its hits.
    borrowed(arena, tiling);
  });
}

// Whether a stage of the kernel fits the spare arena of a finished tiling.
inline bool FitsSpare(const PairsTiling& tiling, const LayOutPairs& borrowed) {
  return EngineFloats(tiling, borrowed) <= tiling.arena_floats;
}

// Chooses the longest grids that fit UB, and then the longest lists. `own` lays out the UB that the kernel
// keeps for itself, and `borrowed` what it takes from the engine's spare arena. A smaller table, as from
// TableLanesOf, leaves room for longer grids.
inline PairsTiling PlanPairs(const PairSizes& sizes, uint32_t table_lanes, const Chip& chip,
                             const LayOutPairs& own, const LayOutPairs& borrowed) {
  const uint32_t ub_floats = EvenUbFloats(chip);
  PairsTiling tiling = {sizes.a, sizes.b, sizes.formula_tiles, table_lanes, 0, 0, 0, 0};
  const auto fits = [&](uint32_t grid_rows, uint32_t list_lanes) {
    tiling.grid_rows = grid_rows;
    tiling.list_lanes = list_lanes;
    tiling.own_floats = RoundUp(ScratchFloats([&](Arena& arena) { own(arena, tiling); }), kBlockLanes);
    tiling.arena_floats = ub_floats - Min(tiling.own_floats, ub_floats);
    return FitsSpare(tiling, borrowed);
  };
  const uint32_t grid_rows = LargestThatFits(kBankLanes / kRepeatLanes, kBlockShortSide,
                                             [&](uint32_t rows) { return fits(rows, kBankLanes); });
  const uint32_t list_lanes = LargestThatFits(kBankLanes, Min(kBlockShapes, grid_rows * kRepeatLanes),
                                              [&](uint32_t lanes) { return fits(grid_rows, lanes); });
  if (list_lanes == 0 || !fits(grid_rows, list_lanes)) {
    throw std::invalid_argument("the tiles of these shapes do not fit the chip's UB");
  }
  return tiling;
}

// Chooses the longest tiles that fit UB beside `own`, cuts the pairs into equally many tiles for every core,
// and sets the number of cores.
inline AlignedTiling PlanAligned(const PairSizes& sizes, uint64_t pairs, const Chip& chip, Plan& plan,
                                 const LayOutAligned& own) {
  constexpr uint64_t kCyclesPerAlignedPair = 7;
  const uint32_t ub_floats = EvenUbFloats(chip);
  AlignedTiling tiling = {sizes.a, sizes.formula_tiles, 0, 0, 0, 0, pairs};
  const auto fits = [&](uint32_t lanes) {
    tiling.tile_lanes = lanes;
    tiling.own_floats = RoundUp(ScratchFloats([&](Arena& arena) { own(arena, tiling); }), kBankLanes);
    tiling.arena_floats = ub_floats - Min(tiling.own_floats, ub_floats);
    return ScratchFloats([&](Arena& arena) { AlignedScratch(arena, tiling); }) <= tiling.arena_floats;
  };
  const uint32_t longest = LargestThatFits(kBankLanes, kMaxRepeats * kRepeatLanes / 2, fits);

  const uint64_t cores = CoresThatPay(pairs * kCyclesPerAlignedPair, chip);
  tiling.step = RoundUp(BalancedTileLength(pairs, longest, cores), kRepeatLanes);
  fits(RoundUp(tiling.step, kBankLanes));
  plan.blocks = Min(cores, CeilDiv(pairs, tiling.step));
  return tiling;
}

}  // namespace cannery
