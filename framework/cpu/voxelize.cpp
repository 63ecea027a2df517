#include <cstring>

#include "common/interruption.h"
#include "common/parallel.h"
#include "voxelize_call.h"
#include "voxels/hashed_cells.h"
#include "voxels/indexed_cells.h"

namespace cannery::voxelize {
namespace {

void ClearVoxels(const Call& call, int64_t begin, int64_t end) {
  const int64_t floats = call.max_points * call.points.shape[1];
  std::fill(call.voxels.As<float>() + begin * floats, call.voxels.As<float>() + end * floats, 0);
}

// A point, and its row among those of all voxels.
struct Move {
  int64_t point, row;
};

// A `kColumns` of 0 stands for any number. The usual ones are copied without a call.
template <int kColumns>
void CopyPoints(const Call& call, const Move* moves, int count) {
  const int64_t columns = kColumns > 0 ? kColumns : call.points.shape[1];
  const float* const points = call.points.As<float>();
  float* const voxels = call.voxels.As<float>();
  for (const Move* move = moves; move < moves + count; ++move) {
    std::memcpy(voxels + move->row * columns, points + move->point * columns, columns * sizeof(float));
  }
}

// Adds `count` points, from `first` on, to their `voxels`. `known` voxels had a point before.
void AddPoints(const Call& call, int32_t first, int count, const int32_t* voxels, int32_t known) {
  int32_t members[kCellsAtOnce], member_count = 0;
  for (int k = 0; k < count; ++k) {
    members[member_count] = k;
    member_count += voxels[k] > 0;
  }

  const int64_t max_points = call.max_points, columns = call.points.shape[1];
  int32_t* const counts = call.counts.As<int32_t>();
  Move moves[kCellsAtOnce];
  int32_t firsts[kCellsAtOnce], move_count = 0, fresh = 0;
  for (int member = 0; member < member_count; ++member) {
    const int32_t point = first + members[member], voxel = voxels[members[member]] - 1;
    firsts[fresh] = point;
    fresh += voxel == known + fresh;
    const int32_t held = counts[voxel], is_kept = held < max_points;
    counts[voxel] = held + is_kept;
    moves[move_count] = {point, voxel * max_points + held};
    move_count += is_kept;
  }

  std::copy_n(firsts, fresh, call.firsts.As<int32_t>() + known);
  ClearVoxels(call, known, known + fresh);
  (columns == 4 ? CopyPoints<4> : columns == 5 ? CopyPoints<5> : CopyPoints<0>)(call, moves, move_count);
}

// Voxels stand in the order of their first points, so this pass has one thread.
template <class Table>
void FillWith(Table table, const Call& call, CellList cells) {
  std::fill_n(call.counts.As<int32_t>(), call.counts.shape[0], 0);
  std::fill_n(call.firsts.As<int32_t>(), call.firsts.shape[0], 0);
  ForEachRegister<kCellsAtOnce>(call.points.shape[0], [&](int64_t first, auto count) {
    StopIfInterrupted();
    const int32_t known = table.voxels();
    int32_t voxels[kCellsAtOnce];
    table.Assign(cells.From(first), count, voxels);
    AddPoints(call, first, count, voxels, known);
  });
}

// An entry for every cell is faster than hashing, but must not take much more memory than the points.
void FillFromCells(const Call& call) {
  constexpr int kMaxEntriesPerPoint = 3;
  const int64_t points = call.points.shape[0], most = call.counts.shape[0];
  const int32_t* const z = call.cells.As<int32_t>();
  const CellList cells = {z, z + points, z + 2 * points};
  const UsedGrid grid(cells, points);
  const bool is_small = grid.CellCount() <= kMaxEntriesPerPoint * points;
  is_small ? FillWith(IndexedCells(grid, most), call, cells) : FillWith(HashedCells(most), call, cells);
}

void FillFromMembers(const Call& call, int threads) {
  constexpr int64_t kVoxelsPerTask = 1 << 13;
  const int64_t points = call.points.shape[0], columns = call.points.shape[1];
  const int32_t* const members = call.members.As<int32_t>();
  const auto is_index = [&](int64_t index) { return 0 <= index && index < points; };
  ParallelFor(threads, call.starts.shape[0], kVoxelsPerTask, [&](int64_t begin, int64_t end) {
    ClearVoxels(call, begin, end);
    for (int64_t voxel = begin; voxel < end; ++voxel) {
      const int64_t start = call.starts.As<int32_t>()[voxel];
      int32_t point = call.firsts.As<int32_t>()[voxel] = is_index(start) ? ~members[start] : -1, count = 0;
      while (is_index(point) && count < call.max_points) {
        std::copy_n(call.points.As<float>() + point * columns, columns,
                    call.voxels.As<float>() + (voxel * call.max_points + count++) * columns);
        point = is_index(start + count) ? members[start + count] : -1;
      }
      call.counts.As<int32_t>()[voxel] = count;
    }
  });
}

}  // namespace

Status Run(const Call& call, int threads) {
  call.cells.present ? FillFromCells(call) : FillFromMembers(call, threads);
  return Status::Ok();
}

}  // namespace cannery::voxelize
