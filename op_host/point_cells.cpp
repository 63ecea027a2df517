#include "common/cores.h"
#include "common/scratch.h"
#include "point_cells_call.h"
#include "voxels/grid.h"

namespace cannery {
namespace point_cells {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, PointCellsTiling& tiling) {
  constexpr double kCyclesPerPoint = 2.5;
  constexpr uint32_t kLaneStep = 128, kMaxLanes = 4096;
  tiling.points = call.points.shape[0];
  tiling.columns = call.points.shape[1];
  const auto floats = [&](uint32_t lanes) {
    return ScratchFloats([&](Arena& arena) { PointCellsScratch(arena, lanes, tiling.columns); });
  };
  const uint32_t longest =
      LargestThatFits(kLaneStep, kMaxLanes, [&](uint32_t lanes) { return FitsUb(floats(lanes), chip); });
  const uint32_t cores = CoresThatPay(kCyclesPerPoint * tiling.points, chip);
  tiling.lanes = RoundUp(BalancedTileLength(tiling.points, longest, cores), kLaneStep);
  tiling.scratch_floats = floats(tiling.lanes);
  plan.blocks = Min<uint64_t>(cores, CeilDiv(tiling.points, tiling.lanes));
  return MakeGrid(call.voxel_size, call.point_range, tiling.grid);
}

}  // namespace point_cells
}  // namespace cannery
