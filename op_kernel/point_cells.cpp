// The first step of voxelisation: the cell of each point, and a key that sorts the points by cell.
#include "common/exact_floor.h"
#include "common/ramp.h"
#include "kernel_operator.h"
#include "point_cells_tiling.h"

namespace cannery {

class CellFinder {
 public:
  __aicore__ inline CellFinder(Arena arena, const PointCellsTiling& plan)
      : plan_(plan), scratch_(arena, plan.lanes, plan.columns) {
    for (int axis = 0; axis < 3; ++axis)
      floors_[axis] = ExactFloor(plan.grid.size[axis], plan.grid.cells[axis]);
    FillRamp(scratch_.row_offsets, plan.lanes);
    AscendC::Muls(scratch_.row_offsets, scratch_.row_offsets,
                  static_cast<int32_t>(plan.columns * sizeof(float)), plan.lanes);
  }

  __aicore__ inline void Run(GM_ADDR points, GM_ADDR cells, GM_ADDR keys) {
    const uint64_t step = static_cast<uint64_t>(AscendC::GetBlockNum()) * plan_.lanes;
    for (uint64_t first = AscendC::GetBlockIdx() * uint64_t{plan_.lanes}; first < plan_.points;
         first += step) {
      const uint32_t count = ChunkLength(plan_.lanes, plan_.points - first);
      CopyIn(scratch_.points, GlobalAt<float>(points)[first * plan_.columns], count * plan_.columns);
      WaitFor<AscendC::HardEvent::MTE2_V>();  // for the points
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the last tile's results to be stored
      FindCells(count);
      WaitFor<AscendC::HardEvent::V_MTE2>();  // for the points to be read, before the next ones replace them
      WaitFor<AscendC::HardEvent::V_MTE3>();  // for the results
      CopyRowsOut(GlobalAt<int32_t>(cells)[first], scratch_.cells, Rows{3, count, plan_.points, plan_.lanes});
      CopyOut(GlobalAt<int32_t>(keys)[first], scratch_.keys, count);
    }
  }

 private:
  __aicore__ inline Tile<int32_t> Coordinates(int axis) const {
    return SubTile(scratch_.cells, (2 - axis) * plan_.lanes, plan_.lanes);
  }

  __aicore__ inline void FindCells(uint32_t count) {
    const VoxelGrid& grid = plan_.grid;
    const uint32_t lanes = RoundUp(count, kRepeatLanes);
    const Tile<int32_t> term = As<int32_t>(scratch_.nearest);
    AscendC::Duplicate(As<uint16_t>(scratch_.inside), uint16_t{0xffff}, lanes / 16);
    AscendC::Duplicate(scratch_.keys, kFirstCellKey, count);
    for (int axis = 0; axis < 3; ++axis) {
      const Tile<int32_t> cell = Coordinates(axis);
      AscendC::Gather(scratch_.offset, scratch_.points, As<uint32_t>(scratch_.row_offsets),
                      axis * sizeof(float), count);
      AscendC::Adds(scratch_.offset, scratch_.offset, -grid.low[axis], count);
      floors_[axis].Apply(cell, scratch_.offset, scratch_.nearest, scratch_.below, count);
      KeepInside(As<float>(cell), AscendC::CMPMODE::GE, kRounder<float>, lanes);
      KeepInside(As<float>(cell), AscendC::CMPMODE::LT,
                 kRounder<float> + static_cast<float>(grid.cells[axis]), lanes);
      AscendC::Adds(cell, cell, -kRounderBits, count);
      AscendC::Muls(term, cell, grid.key_strides[axis], count);
      AscendC::Add(scratch_.keys, scratch_.keys, term, count);
    }
    const Tile<int32_t> outside = As<int32_t>(scratch_.nearest);
    AscendC::Duplicate(outside, kOutsideGridKey, count);
    SelectBits(scratch_.keys, scratch_.inside, scratch_.keys, outside, count);
    AscendC::Duplicate(outside, -1, count);
    for (int axis = 0; axis < 3; ++axis)
      SelectBits(Coordinates(axis), scratch_.inside, Coordinates(axis), outside, count);
  }

  // NaN fails every test.
  __aicore__ inline void KeepInside(const Tile<float>& values, AscendC::CMPMODE test, float limit,
                                    uint32_t lanes) {
    const Tile<uint16_t> inside = As<uint16_t>(scratch_.inside);
    AscendC::CompareScalar(scratch_.passes, values, limit, test, lanes);
    AscendC::And(inside, inside, As<uint16_t>(scratch_.passes), lanes / 16);
  }

  const PointCellsTiling& plan_;
  const PointCellsScratch scratch_;
  ExactFloor floors_[3];
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_point_cells(GM_ADDR points, GM_ADDR cells, GM_ADDR keys,
                                                          GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::PointCellsTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::CellFinder(cannery::Arena(pipe, plan.scratch_floats), plan).Run(points, cells, keys);
}
