#include "../op_kernel/voxelize_tiling.h"
#include "common/cores.h"
#include "common/scratch.h"
#include "voxelize_call.h"

namespace cannery {
namespace voxelize {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, VoxelizeTiling& tiling) {
  constexpr int64_t kMaxVoxelFloats = 12288;  // Three tiles of this length fit UB.
  constexpr int64_t kMaxVoxels = 1 << 30;     // The kernel counts them in 32 bits.
  constexpr uint32_t kMaxTileVoxels = 512;
  constexpr double kCyclesPerCopy = 40;
  if (!call.starts.present) return Status::Refuse("an NPU needs members and starts");
  if (call.starts.shape[0] > kMaxVoxels) {
    return Status::Refuse("starts may have at most 2^30 entries, got shape " + Show(call.starts.shape));
  }
  const int64_t pitch = RoundUp(call.points.shape[1], int64_t{kBlockLanes});
  if (pitch > kMaxVoxelFloats / call.max_points) {
    return Status::Refuse("on an NPU, max_points times the columns, rounded up to 8, must be at most " +
                          Show(kMaxVoxelFloats) + ", got " + Show(call.max_points) + " times " + Show(pitch));
  }
  tiling.points = call.points.shape[0];
  tiling.columns = call.points.shape[1];
  tiling.max_points = call.max_points;
  tiling.voxels = call.starts.shape[0];

  const auto floats = [&](uint32_t voxels) {
    tiling.tile_voxels = voxels;
    return ScratchFloats([&](Arena& arena) { VoxelizeScratch(arena, tiling); });
  };
  const uint32_t longest =
      LargestThatFits(1, kMaxTileVoxels, [&](uint32_t voxels) { return FitsUb(floats(voxels), chip); });
  const double copies = tiling.voxels + Min<double>(tiling.points, 1.0 * tiling.voxels * tiling.max_points);
  const uint32_t cores = CoresThatPay(kCyclesPerCopy * copies, chip);
  tiling.scratch_floats = floats(BalancedTileLength(tiling.voxels, longest, cores));
  plan.blocks = Min(cores, CeilDiv(tiling.voxels, tiling.tile_voxels));
  return Status::Ok();
}

}  // namespace voxelize
}  // namespace cannery
