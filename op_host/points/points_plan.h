// The tiling that the point kernels share.
#pragma once

#include "../../op_kernel/points/scratch.h"
#include "../boxes/box_sizes.h"

namespace cannery {

// Rough cycles, which choose the number of cores and the strategy.
constexpr uint64_t kCyclesPerBoxBlock = 3000;  // To load a block of boxes.
constexpr uint64_t kCyclesPerGridRow = 25;     // To test one point against kRepeatLanes boxes.

// At most `regions` regions, each of as few equal blocks as `max_block` allows. All start on a repeat.
inline AxisCut CutEvenly(uint64_t length, uint64_t regions, uint32_t max_block) {
  const uint64_t region = RoundUp(CeilDiv(Max<uint64_t>(length, 1), regions), kRepeatLanes);
  const uint64_t block = RoundUp(CeilDiv(region, CeilDiv(region, max_block)), kRepeatLanes);
  return {length, region, static_cast<uint32_t>(CeilDiv(Max<uint64_t>(length, 1), region)),
          static_cast<uint32_t>(block)};
}

// ascend310p cannot store less than a block next to another core's results. So each block of points gets
// `fewest` or more, a multiple of kBlockLanes. Where a whole batch has less than a block, one core takes all.
inline void AvoidShortStores(PointsTiling& tiling, uint32_t fewest, uint64_t bytes_per_point, Plan& plan) {
  const uint64_t points = tiling.cuts.columns.length, boxes = tiling.cuts.rows.length;
  if (boxes == 0 || points * bytes_per_point < kBlockBytes) {
    plan.blocks = 1;
  } else if (points >= fewest) {
    tiling.fewest_points = fewest;
  }
}

// Fills in all but the sizes of the grids and the arena, and sets the number of cores. Boxes are spread over
// cores only if `splits_boxes`, and only where the points are too few to keep the cores busy.
template <class Call>
PointsTiling CutPointCall(const Call& call, uint32_t max_block_boxes, bool splits_boxes, const Chip& chip,
                          Plan& plan) {
  PointsTiling tiling = {};
  tiling.fewest_points = 1;
  tiling.layout = VolumeLayout(call);
  tiling.margin = static_cast<float>(call.margin);
  tiling.box = BoxSizes(tiling.layout);
  tiling.point_columns = At(call.points.shape, -1);

  const uint64_t batches = BatchesOf(call.points);
  const uint64_t points = ShapesPerBatch(call.points), boxes = ShapesPerBatch(call.boxes);
  const double grid_rows = static_cast<double>(points) * CeilDiv(boxes, kRepeatLanes);
  const uint64_t cores = CoresThatPay(
      batches * (grid_rows * kCyclesPerGridRow + points + boxes) + (batches - 1) * kCyclesPerBoxBlock, chip);
  const uint64_t per_batch = Max<uint64_t>(1, cores / batches);
  const AxisCut of_points = CutEvenly(points, per_batch, kBlockPoints);
  const AxisCut of_boxes =
      CutEvenly(boxes, splits_boxes ? per_batch / of_points.regions : 1, max_block_boxes);
  tiling.cuts = {batches, 1, of_boxes, of_points};
  tiling.table_lanes = RoundUp(of_boxes.block, kBankLanes);
  plan.blocks = Min(cores, batches * of_boxes.regions * of_points.regions);
  return tiling;
}

// Chooses the longest grids for which fits() holds.
template <class Fits>
void ChooseGridRows(PointsTiling& tiling, const Fits& fits) {
  tiling.grid_rows = LargestThatFits(kBlockLanes, kMaxRepeats, [&](uint32_t rows) {
    tiling.grid_rows = rows;
    return fits();
  });
  if (tiling.grid_rows == 0 || !fits()) {
    throw std::invalid_argument("the tiles of these boxes do not fit the chip's UB");
  }
}

}  // namespace cannery
