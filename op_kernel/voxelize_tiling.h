#pragma once

#include "common/arena.h"

namespace cannery {

struct VoxelizeTiling {
  // Every copy into UB starts on a block, so these are rounded up.
  CANNERY_HOST_DEVICE uint32_t row_pitch() const { return RoundUp(columns, kBlockLanes); }
  CANNERY_HOST_DEVICE uint32_t member_pitch() const { return RoundUp(max_points, kBlockLanes); }

  uint32_t points;
  uint32_t columns;
  uint32_t max_points;
  uint32_t voxels;
  uint32_t tile_voxels;
  uint32_t scratch_floats;
};

struct VoxelizeScratch {
  CANNERY_HOST_DEVICE VoxelizeScratch(Arena& arena, const VoxelizeTiling& plan)
      : packed_lanes(RoundUp(plan.tile_voxels * plan.max_points * plan.columns, kRepeatLanes)),
        rows(arena.Take(RoundUp(plan.tile_voxels * plan.max_points * plan.row_pitch(), kRepeatLanes))),
        packed(arena.Take(packed_lanes)),
        row_offsets(arena.Take<int32_t>(packed_lanes)),
        members(arena.Take<int32_t>(plan.tile_voxels * plan.member_pitch())),
        starts(arena.Take<int32_t>(RoundUp(plan.tile_voxels, kBlockLanes))),
        counts(arena.Take<int32_t>(RoundUp(plan.tile_voxels, kBlockLanes))),
        firsts(arena.Take<int32_t>(RoundUp(plan.tile_voxels, kBlockLanes))) {}

  uint32_t packed_lanes;
  Tile<float> rows;           // A row for each place in each voxel.
  Tile<float> packed;         // The same without the gaps between rows.
  Tile<int32_t> row_offsets;  // Where each lane of `packed` lies in `rows`, in bytes.
  Tile<int32_t> members, starts, counts, firsts;
};

}  // namespace cannery
