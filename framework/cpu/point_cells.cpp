#include "common/parallel.h"
#include "common/simd.h"
#include "op_host/voxels/grid.h"
#include "point_cells_call.h"

namespace cannery::point_cells {
namespace {

using Lanes = SimdLanes<float>;
using Integers = Lanes::Integers;

void StoreBits(void* target, Integers bits, int64_t count) {
  Lanes::Store(static_cast<float*>(target), reinterpret_cast<Lanes::Value>(bits), count);
}

// Handles `count` points from `first` on, at most a register's worth.
CANNERY_INLINE void FindCells(const Call& call, const VoxelGrid& grid, int64_t first, int64_t count) {
  const int64_t points = call.points.shape[0], columns = call.points.shape[1];
  const float* const rows = call.points.As<float>() + first * columns;
  Lanes::Value quotients[3] = {};
  Integers inside = ~Integers{};
  for (int axis = 0; axis < 3; ++axis) {
    Lanes::Value& quotient = quotients[axis];
#pragma GCC unroll 16
    for (int lane = 0; lane < count; ++lane) quotient[lane] = rows[lane * columns + axis];
    quotient = (quotient - grid.low[axis]) / grid.size[axis];
    inside &= (quotient >= 0) & (quotient < static_cast<float>(grid.cells[axis]));
  }
  Integers key = Integers{} + kFirstCellKey;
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
  ParallelFor(threads, call.points.shape[0], kPointsPerTask, [&](int64_t first, int64_t end) {
    for (; first + Lanes::kCount <= end; first += Lanes::kCount) FindCells(call, grid, first, Lanes::kCount);
    if (first < end) FindCells(call, grid, first, end - first);
  });
  return Status::Ok();
}

}  // namespace cannery::point_cells
