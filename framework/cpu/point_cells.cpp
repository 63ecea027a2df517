#include "common/parallel.h"
#include "common/simd_layout.h"
#include "op_host/voxels/grid.h"
#include "point_cells_call.h"

namespace cannery::point_cells {
namespace {

using Lanes = SimdLanes<float>;
using Integers = Lanes::Integers;

void StoreBits(void* target, Integers bits, int64_t count) {
  Lanes::Store(static_cast<float*>(target), reinterpret_cast<Lanes::Value>(bits), count);
}

// x, y and z of `count` points, at most a register's worth. Shuffles split the usual widths fastest.
CANNERY_INLINE void LoadCoordinates(Lanes::Value (&xyz)[5], const float* rows, int64_t columns,
                                    int64_t count) {
  if (count == Lanes::kCount && columns == 4) return simd::Columns<float, 4>::Load(xyz, rows);
  if (count == Lanes::kCount && columns == 5) return simd::Columns<float, 5>::Load(xyz, rows);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
#pragma GCC unroll 16
    for (int lane = 0; lane < count; ++lane) xyz[axis][lane] = rows[lane * columns + axis];
  }
}

// Handles `count` points from `first` on, at most a register's worth.
CANNERY_INLINE void FindCells(const Call& call, const VoxelGrid& grid, int64_t first, int64_t count) {
  const int64_t points = call.points.shape[0], columns = call.points.shape[1];
  Lanes::Value quotients[5] = {};
  LoadCoordinates(quotients, call.points.As<float>() + first * columns, columns, count);
  Integers inside = ~Integers{};
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    Lanes::Value& quotient = quotients[axis];
    quotient = (quotient - grid.low[axis]) / grid.size[axis];
    inside &= (quotient >= 0) & (quotient < static_cast<float>(grid.cells[axis]));
  }
  Integers key = Integers{} + kFirstCellKey;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const auto quotient =
        reinterpret_cast<Lanes::Value>(reinterpret_cast<Integers>(quotients[axis]) & inside);
    const Integers cell = __builtin_convertvector(quotient, Integers);
    key += cell * grid.key_strides[axis];
    StoreBits(call.cells.As<int32_t>() + (2 - axis) * points + first, cell | ~inside, count);
  }
  StoreBits(call.keys.As<float>() + first, (key & inside) | (kOutsideGridKey & ~inside), count);
}

}  // namespace

Status Run(const Call& call, int threads) {
  constexpr int64_t kPointsPerTask = 1 << 16;
  VoxelGrid grid;
  if (const Status status = MakeGrid(call.voxel_size, call.point_range, grid); !status.ok()) return status;
  ParallelFor(threads, call.points.shape[0], kPointsPerTask, [&](int64_t begin, int64_t end) {
    ForEachRegister<Lanes::kCount>(
        end - begin, [&](int64_t first, auto count) { FindCells(call, grid, begin + first, count); });
  });
  return Status::Ok();
}

}  // namespace cannery::point_cells
