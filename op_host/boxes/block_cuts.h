// Cuts the pairs of a batched M x N call into regions for the cores, and those into blocks.
#pragma once

#include <algorithm>

#include "../../op_kernel/boxes/pairs_tiling.h"
#include "../common/cores.h"
#include "../common/plan.h"

namespace cannery {

// The lanes that a table needs for the largest block.
inline uint32_t TableLanesOf(const BlockCuts& cuts) {
  return RoundUp(RoundUp(cuts.block_batches * cuts.rows.block, kRepeatLanes) +
                     RoundUp(cuts.block_batches * cuts.columns.block, kRepeatLanes),
                 kBankLanes);
}

namespace block_cuts_detail {

// These rough cycles only rank the ways to cut a call. The figure for a pair lies between the dense and the
// sparse one.
constexpr uint64_t kCyclesPerBlock = 4000;
constexpr uint64_t kCyclesPerShape = 4;
constexpr uint64_t kCyclesPerPair = 1;
// The next two choose the number of cores. They assume a dense call, which loses more from too few cores than
// a sparse one does from too many.
constexpr uint64_t kCyclesPerDensePair = 2;
constexpr uint64_t kCyclesPerListedPair = 7;
// A batch of fewer pairs is not worth the set-up of a block, so several share one.
constexpr uint64_t kFewPairs = 1024;
constexpr uint64_t kPackedShapes = kBlockShapes - 2 * kRepeatLanes;

inline uint64_t MaxRows(uint64_t columns) {
  const uint64_t lanes = RoundUp(columns, kRepeatLanes);
  const uint64_t rows = std::min(kBlockShapes - lanes, RoundDown(kBlockPairs / lanes, kRepeatLanes));
  return columns > kBlockShortSide ? std::min<uint64_t>(rows, kBlockShortSide) : rows;
}

inline AxisCut CutIntoRegions(uint64_t length, uint64_t regions, uint64_t step, uint64_t fewest) {
  const uint64_t region = std::min(length, RoundUp(std::max(CeilDiv(length, regions), fewest), step));
  return {length, region, static_cast<uint32_t>(CeilDiv(length, region)), 0};
}

// Sets the blocks of both cuts, and returns the cycles of a region.
inline uint64_t CutIntoBlocks(AxisCut& rows, AxisCut& columns) {
  uint64_t best_cycles = UINT64_MAX;
  const uint64_t lanes = RoundUp(columns.region, kRepeatLanes);
  for (uint64_t width = kRepeatLanes; width <= std::min<uint64_t>(lanes, kBlockShapes - kRepeatLanes);
       width += kRepeatLanes) {
    const uint64_t block_columns = std::min(width, columns.region);
    const uint64_t across = CeilDiv(columns.region, width),
                   down = CeilDiv(rows.region, MaxRows(block_columns));
    const uint64_t cycles = across * down * kCyclesPerBlock +
                            (across * rows.region + down * lanes) * kCyclesPerShape +
                            rows.region * lanes * kCyclesPerPair;
    if (cycles >= best_cycles) continue;
    best_cycles = cycles;
    rows.block = CeilDiv(rows.region, down);
    columns.block = block_columns;
  }
  return best_cycles;
}

// Whole batches share a block, the same number of blocks for every core.
inline BlockCuts PackBatches(uint64_t batches, uint32_t rows, uint32_t columns, uint64_t cores,
                             uint64_t fewest) {
  const uint64_t fit = kPackedShapes / (rows + columns);
  const uint32_t block_batches =
      std::max(BalancedTileLength(batches, fit, cores), rows * columns < fewest ? fewest : 1);
  return {batches, block_batches, {rows, rows, 1, rows}, {columns, columns, 1, columns}};
}

inline BlockCuts CutBatches(uint64_t batches, uint64_t rows, uint64_t columns, uint64_t cores,
                            uint64_t fewest) {
  BlockCuts best = {};
  uint64_t best_cycles = UINT64_MAX;
  for (uint64_t down = 1; down <= std::min(cores, rows); ++down) {
    const uint64_t across = std::max<uint64_t>(1, cores / (batches * down));
    BlockCuts cut = {batches, 1, CutIntoRegions(rows, down, 1, fewest),
                     CutIntoRegions(columns, across, kRepeatLanes, fewest)};
    const uint64_t cycles = CutIntoBlocks(cut.rows, cut.columns) *
                            CeilDiv(batches * cut.rows.regions * cut.columns.regions, cores);
    if (cycles >= best_cycles) continue;
    best_cycles = cycles;
    best = cut;
  }
  return best;
}

}  // namespace block_cuts_detail

// A call with one side empty has no regions, but the cores still write the other side's results.
inline BlockCuts CutWithoutPairs(uint64_t batches, uint64_t rows, uint64_t columns, const Chip& chip,
                                 Plan& plan) {
  plan.blocks = std::min<uint64_t>(chip.cores, CeilDiv(batches * (rows + columns), kBlockShapes));
  return {batches, 1, {rows, 0, 0, 0}, {columns, 0, 0, 0}};
}

// Cuts a call, none of whose sizes is 0, and sets the cores to use.
inline BlockCuts CutPairs(uint64_t batches, uint64_t rows, uint64_t columns, const Chip& chip, Plan& plan) {
  using namespace block_cuts_detail;
  const uint64_t pairs = rows * columns;
  const bool packs = pairs < kFewPairs && 2 * (rows + columns) <= kPackedShapes;
  const uint64_t per_batch =
      pairs * (packs ? kCyclesPerListedPair : kCyclesPerDensePair) + (rows + columns) * kCyclesPerShape;
  const uint64_t cores =
      CoresThatPay(batches * per_batch + (packs ? 0 : (batches - 1) * kCyclesPerBlock), chip);
  // ascend310p stores whole blocks of UB, so BlockWalk may move a cut by that much.
  const uint64_t fewest = chip.soc == Soc::kAscend310p ? 2 * kBlockLanes : 1;
  const BlockCuts cuts = packs ? PackBatches(batches, rows, columns, cores, fewest)
                               : CutBatches(batches, rows, columns, cores, fewest);
  plan.blocks =
      std::min(cores, CeilDiv(batches, cuts.block_batches) * cuts.rows.regions * cuts.columns.regions);
  return cuts;
}

}  // namespace cannery
