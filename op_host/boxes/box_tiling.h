// Sizes the tiles and blocks of the kernels that are built on op_kernel/boxes/box_pairs.h.
#pragma once

#include <algorithm>

#include "../../op_kernel/boxes/box_budget.h"
#include "../../op_kernel/common/sizes.h"
#include "../common/cores.h"
#include "../common/plan.h"
#include "box_call.h"

namespace cannery {

inline uint32_t FieldsOf(const BoxLayout& layout) {
  return kFootprintFields + (layout.corners ? 2 : 0) + (layout.volume ? 2 : 0);
}

inline uint32_t TilesOf(TileBudget budget) { return budget.even + budget.odd; }

// Small blocks leave UB for longer grids.
inline uint32_t TableLanesOf(const BoxBlocks& blocks) {
  return RoundUp(RoundUp(blocks.block_batches * blocks.rows.block, kRepeatLanes) +
                     RoundUp(blocks.block_batches * blocks.columns.block, kRepeatLanes),
                 kBankLanes);
}

// `floats` of UB are to hold a BoxPairs and `result_tiles` tiles of its tile_lanes(). With one result tile,
// 160 KiB are enough for any footprint layout.
inline BoxPairsTiling PlanBoxPairs(const BoxLayout& layout, Measure measure, uint32_t floats,
                                   uint32_t result_tiles, TileBudget formula_tiles = kOverlapTiles,
                                   uint32_t table_lanes = kBlockBoxes) {
  BoxPairsTiling tiling = {layout, measure, formula_tiles, FieldsOf(layout), table_lanes, 0, 0, 0};
  const uint32_t table = kBlockBoxes + tiling.fields * table_lanes + kBankLanes;
  const auto arena_beside = [&](uint32_t rows) {
    return floats - table - result_tiles * rows * kRepeatLanes;
  };
  const auto grid_floats = [&](uint32_t rows) {
    return TilesOf(formula_tiles) * rows * kRepeatLanes + kBankLanes +
           tiling.fields * RoundUp(rows + kBlockLanes - 1, kBlockLanes) * kBlockLanes;
  };
  constexpr uint32_t kRowStep = kBankLanes / kRepeatLanes;
  uint32_t rows = kRowStep;
  while (std::max<uint64_t>(grid_floats(rows + kRowStep), kCullFloats) <= arena_beside(rows + kRowStep)) {
    rows += kRowStep;
  }

  const uint32_t list_tiles = kListTiles + TilesOf(formula_tiles) + 2 * tiling.fields;
  const uint32_t list_floats = arena_beside(rows) - kNearListFloats - 2 * kBankLanes;
  tiling.arena_floats = table + arena_beside(rows);
  tiling.grid_rows = rows;
  tiling.list_lanes = std::min<uint64_t>(RoundDown(list_floats / list_tiles, kBankLanes), kBlockBoxes);
  return tiling;
}

// `floats` of UB are to hold an AlignedPairs and `result_tiles` tiles of its tile_lanes(). The table, the raw
// boxes, their columns and the preparation's temporaries have lanes for both boxes of a pair. The formula's
// temporaries take the place of the last two.
inline AlignedPairsTiling PlanAlignedPairs(const BoxLayout& layout, Measure measure, uint32_t floats,
                                           uint32_t result_tiles, TileBudget formula_tiles = kOverlapTiles) {
  const uint32_t fields = FieldsOf(layout), columns = ColumnsOf(layout);
  const uint32_t lasting = 1 + fields + columns;
  const uint32_t passing =
      std::max<uint32_t>(columns + TilesOf(kPrepareTiles), CeilDiv(TilesOf(formula_tiles), 2));
  const uint32_t padding = (lasting + passing + 3) * kBankLanes;
  const uint32_t lanes = RoundDown((floats - padding) / (2 * (lasting + passing) + result_tiles), kBankLanes);
  return {layout, measure, fields, floats - result_tiles * lanes, lanes, 0, 0};
}

// Cuts the pairs into tiles of equal length, the same number for every core, and sets the cores to use.
inline void CutAlignedPairs(uint64_t pairs, const Chip& chip, Plan& plan, AlignedPairsTiling& tiling) {
  constexpr uint64_t kCyclesPerAlignedPair = 7;
  const uint64_t cores = CoresThatPay(pairs * kCyclesPerAlignedPair, chip);
  const uint64_t tiles = RoundUp(CeilDiv(pairs, tiling.tile_lanes), cores);
  tiling.pairs = pairs;
  tiling.step = RoundUp(CeilDiv(pairs, tiles), kRepeatLanes);
  plan.blocks = std::min(cores, CeilDiv(pairs, tiling.step));
}

namespace box_tiling_detail {

// Rough cycles, only to rank the ways to cut a call. A pair's lies between that of a dense and a sparse
// block.
constexpr uint64_t kCyclesPerBlock = 4000;
constexpr uint64_t kCyclesPerBox = 4;
constexpr uint64_t kCyclesPerPair = 1;
// These choose the number of cores. Too few cost a dense call more than too many cost a sparse one.
constexpr uint64_t kCyclesPerDensePair = 2;
constexpr uint64_t kCyclesPerListedPair = 7;
// Below this a block is not worth its set-up, so whole batches share one.
constexpr uint64_t kFewPairs = 1024;
constexpr uint64_t kPackedBoxes = kBlockBoxes - 2 * kRepeatLanes;

inline uint64_t MaxRows(uint64_t columns) {
  const uint64_t lanes = RoundUp(columns, kRepeatLanes);
  const uint64_t rows = std::min(kBlockBoxes - lanes, RoundDown(kBlockPairs / lanes, kRepeatLanes));
  return columns > kBlockShortSide ? std::min<uint64_t>(rows, kBlockShortSide) : rows;
}

inline AxisCut CutIntoRegions(uint64_t length, uint64_t regions, uint64_t step) {
  const uint64_t region = std::min(length, RoundUp(CeilDiv(length, regions), step));
  return {length, region, static_cast<uint32_t>(CeilDiv(length, region)), 0};
}

// Sets the blocks of both cuts, and returns the cycles of a region.
inline uint64_t CutIntoBlocks(AxisCut& rows, AxisCut& columns) {
  uint64_t least = UINT64_MAX;
  const uint64_t lanes = RoundUp(columns.region, kRepeatLanes);
  for (uint64_t width = kRepeatLanes; width <= std::min<uint64_t>(lanes, kBlockBoxes - kRepeatLanes);
       width += kRepeatLanes) {
    const uint64_t block_columns = std::min(width, columns.region);
    const uint64_t across = CeilDiv(columns.region, width),
                   down = CeilDiv(rows.region, MaxRows(block_columns));
    const uint64_t cycles = across * down * kCyclesPerBlock +
                            (across * rows.region + down * lanes) * kCyclesPerBox +
                            rows.region * lanes * kCyclesPerPair;
    if (cycles >= least) continue;
    least = cycles;
    rows.block = CeilDiv(rows.region, down);
    columns.block = block_columns;
  }
  return least;
}

// Whole batches share a block, the same number of blocks for every core.
inline BoxBlocks PackBatches(uint64_t batches, uint32_t rows, uint32_t columns, uint64_t cores) {
  const uint64_t fit = kPackedBoxes / (rows + columns);
  const uint32_t block_batches = CeilDiv(batches, RoundUp(CeilDiv(batches, fit), cores));
  return {batches, block_batches, {rows, rows, 1, rows}, {columns, columns, 1, columns}};
}

inline BoxBlocks CutBatches(uint64_t batches, uint64_t rows, uint64_t columns, uint64_t cores) {
  BoxBlocks best = {};
  uint64_t least = UINT64_MAX;
  for (uint64_t down = 1; down <= std::min(cores, rows); ++down) {
    const uint64_t across = std::max<uint64_t>(1, cores / (batches * down));
    BoxBlocks cut = {batches, 1, CutIntoRegions(rows, down, 1),
                     CutIntoRegions(columns, across, kRepeatLanes)};
    const uint64_t cycles = CutIntoBlocks(cut.rows, cut.columns) *
                            CeilDiv(batches * cut.rows.regions * cut.columns.regions, cores);
    if (cycles >= least) continue;
    least = cycles;
    best = cut;
  }
  return best;
}

}  // namespace box_tiling_detail

// With one side empty, the other side's results are still written, `step` boxes at a time.
inline BoxBlocks PlanWithoutPairs(uint64_t batches, uint64_t rows, uint64_t columns, uint32_t step,
                                  const Chip& chip, Plan& plan) {
  plan.blocks = std::min<uint64_t>(chip.cores, CeilDiv(batches * (rows + columns), step));
  return {batches, 1, {rows, 0, 0, 0}, {columns, 0, 0, 0}};
}

// Cuts a call, none of whose sizes is 0, and sets the cores to use.
inline BoxBlocks PlanBoxBlocks(uint64_t batches, uint64_t rows, uint64_t columns, const Chip& chip,
                               Plan& plan) {
  using namespace box_tiling_detail;
  const uint64_t pairs = rows * columns;
  const bool packs = pairs < kFewPairs && 2 * (rows + columns) <= kPackedBoxes;
  const uint64_t per_batch =
      pairs * (packs ? kCyclesPerListedPair : kCyclesPerDensePair) + (rows + columns) * kCyclesPerBox;
  const uint64_t cores =
      CoresThatPay(batches * per_batch + (packs ? 0 : (batches - 1) * kCyclesPerBlock), chip);
  const BoxBlocks blocks =
      packs ? PackBatches(batches, rows, columns, cores) : CutBatches(batches, rows, columns, cores);
  plan.blocks =
      std::min(cores, CeilDiv(batches, blocks.block_batches) * blocks.rows.regions * blocks.columns.regions);
  return blocks;
}

}  // namespace cannery
