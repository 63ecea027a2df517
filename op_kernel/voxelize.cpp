// The last step of voxelisation. It copies sorted points into voxels, as op_host/voxelize.toml describes.
#include "common/div_mod.h"
#include "common/integers.h"
#include "common/ramp.h"
#include "kernel_operator.h"
#include "voxelize_tiling.h"

namespace cannery {

struct VoxelTensors {
  AscendC::GlobalTensor<float> points;
  AscendC::GlobalTensor<int32_t> members, starts;
  AscendC::GlobalTensor<float> voxels;
  AscendC::GlobalTensor<int32_t> counts, firsts;
};

// Builds a tile of voxels in UB, so that each byte of the output is stored once, padding included.
class VoxelFiller {
 public:
  __aicore__ inline VoxelFiller(Arena arena, const VoxelizeTiling& plan, const VoxelTensors& tensors)
      : plan_(plan), gm_(tensors), scratch_(arena, plan) {}

  __aicore__ inline void Run() {
    FindRowOffsets();
    const uint32_t step = AscendC::GetBlockNum() * plan_.tile_voxels;
    for (uint64_t first = AscendC::GetBlockIdx() * plan_.tile_voxels; first < plan_.voxels; first += step) {
      const uint32_t count = ChunkLength(plan_.tile_voxels, plan_.voxels - first);
      ordered::Duplicate(scratch_.rows, 0.0f,
                         static_cast<int32_t>(count * plan_.max_points * plan_.row_pitch()));
      LoadMembers(first, count);
      WaitFor<AscendC::HardEvent::V_MTE2>();  // for the zeros, which the points then overwrite
      WaitFor<AscendC::HardEvent::MTE3_S>();  // for the last tile's results to be stored
      for (uint32_t voxel = 0; voxel < count; ++voxel) LoadPoints(voxel);
      Store(first, count);
    }
  }

 private:
  __aicore__ inline void FindRowOffsets() {
    const TileVerbs<true> v(scratch_.packed_lanes);
    const Tile<float> row = scratch_.rows, offset = scratch_.packed;
    FillRamp(scratch_.row_offsets, scratch_.packed_lanes);
    ordered::Cast(offset, scratch_.row_offsets, kIntegerToFloat, scratch_.packed_lanes);
    DivMod(v, row, offset, plan_.columns);
    v.Axpy(offset, row, ToFloat(plan_.row_pitch()));
    v.Muls(offset, offset, ToFloat(sizeof(float)));
    ToInteger(scratch_.row_offsets, offset, scratch_.packed_lanes);
  }

  // The most points of the voxel whose members begin at `start`. A negative start wraps, and gives 0.
  __aicore__ inline uint32_t MaxMembers(uint32_t start) const {
    return start < plan_.points ? Min(plan_.max_points, plan_.points - start) : 0;
  }

  __aicore__ inline void LoadMembers(uint64_t first, uint32_t count) {
    CopyIn(scratch_.starts, gm_.starts[first], count);
    WaitFor<AscendC::HardEvent::MTE2_S>();  // for the starts
    const uint32_t pitch = plan_.member_pitch();
    for (uint32_t voxel = 0; voxel < count; ++voxel) {
      const uint32_t start = scratch_.starts.GetValue(voxel), limit = MaxMembers(start);
      if (limit > 0) CopyIn(scratch_.members[voxel * pitch], gm_.members[start], limit);
    }
    WaitFor<AscendC::HardEvent::MTE2_S>();  // for the members
  }

  // The first member of a voxel has its bits flipped. Read as unsigned, the next voxel's first member is thus
  // no valid index, which ends the loop.
  __aicore__ inline void LoadPoints(uint32_t voxel) {
    const uint32_t limit = MaxMembers(scratch_.starts.GetValue(voxel)), pitch = plan_.row_pitch();
    const Tile<int32_t> members = scratch_.members[voxel * plan_.member_pitch()];
    const Tile<float> rows = scratch_.rows[voxel * plan_.max_points * pitch];
    const int32_t first = limit > 0 ? ~members.GetValue(0) : -1;
    uint32_t count = 0;
    for (uint32_t point = first; point < plan_.points; point = members.GetValue(count)) {
      CopyIn(rows[count * pitch], gm_.points[uint64_t{point} * plan_.columns], plan_.columns);
      if (++count == limit) break;
    }
    scratch_.counts.SetValue(voxel, count);
    scratch_.firsts.SetValue(voxel, first);
  }

  __aicore__ inline void Store(uint64_t first, uint32_t count) {
    const uint32_t voxel_floats = plan_.max_points * plan_.columns;
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the points
    ordered::Gather(scratch_.packed, scratch_.rows, As<uint32_t>(scratch_.row_offsets), 0,
                    count * voxel_floats);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the packed voxels
    WaitFor<AscendC::HardEvent::S_MTE3>();  // for the counts and the first points
    CopyOut(gm_.voxels[first * voxel_floats], scratch_.packed, count * voxel_floats);
    CopyOut(gm_.counts[first], scratch_.counts, count);
    CopyOut(gm_.firsts[first], scratch_.firsts, count);
  }

  const VoxelizeTiling& plan_;
  const VoxelTensors& gm_;
  const VoxelizeScratch scratch_;
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_voxelize(GM_ADDR points, GM_ADDR /*cells*/, GM_ADDR members,
                                                       GM_ADDR starts, GM_ADDR voxels, GM_ADDR counts,
                                                       GM_ADDR firsts, GM_ADDR /*workspace*/,
                                                       GM_ADDR tiling) {
  using cannery::GlobalAt;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::VoxelizeTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::VoxelTensors tensors{GlobalAt<float>(points),   GlobalAt<int32_t>(members),
                                      GlobalAt<int32_t>(starts), GlobalAt<float>(voxels),
                                      GlobalAt<int32_t>(counts), GlobalAt<int32_t>(firsts)};
  cannery::VoxelFiller(cannery::Arena(pipe, plan.scratch_floats), plan, tensors).Run();
}
