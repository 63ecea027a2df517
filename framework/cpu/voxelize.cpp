#include <cstring>
#include <memory>

#include "common/interruption.h"
#include "common/parallel.h"
#include "voxelize_call.h"
#include "voxels/cell_table.h"

namespace cannery::voxelize {
namespace {

// Sets the counts and the first points. Returns each point's row among those of all voxels, or -1.
std::unique_ptr<int64_t[]> GroupByCell(const Call& call, int64_t& voxels) {
  constexpr int kChunk = CellTable::kChunk;
  const int64_t points = call.points.shape[0], max_points = call.max_points, most = call.counts.shape[0];
  const int32_t *const z = call.cells.As<int32_t>(), *const y = z + points, *const x = y + points;
  std::unique_ptr<int64_t[]> rows(new int64_t[points]);
  struct Tally {
    int32_t count, first;
  };
  std::vector<Tally> tallies(most + 1);  // The first takes the points that have no voxel.
  CellTable table(most);
  for (int64_t first = 0; first < points; first += kChunk) {
    StopIfInterrupted();
    const int count = std::min<int64_t>(kChunk, points - first);
    int64_t cells[kChunk];
    for (int k = 0; k < count; ++k) cells[k] = CellTable::Pack(z[first + k], y[first + k], x[first + k]);
    table.Assign(cells, count, &rows[first]);
    for (int64_t point = first; point < first + count; ++point) {
      const int64_t voxel = rows[point];
      Tally& tally = tallies[voxel];
      const int64_t is_kept = (voxel > 0) & (tally.count < max_points);
      rows[point] = ((voxel - 1) * max_points + tally.count) | (is_kept - 1);
      tally.first += (tally.count == 0) * (point - tally.first);
      tally.count += is_kept;
    }
  }
  for (int64_t voxel = 0; voxel < most; ++voxel) {
    call.counts.As<int32_t>()[voxel] = tallies[voxel + 1].count;
    call.firsts.As<int32_t>()[voxel] = tallies[voxel + 1].first;
  }
  voxels = table.voxels();
  return rows;
}

// A `kColumns` of 0 stands for any number. The usual ones are copied without a call.
template <int kColumns>
void ScatterPoints(const Call& call, const int64_t* rows, int64_t begin, int64_t end) {
  constexpr int kChunk = 1024;
  const int64_t columns = kColumns > 0 ? kColumns : call.points.shape[1];
  const float* const points = call.points.As<float>();
  float* const voxels = call.voxels.As<float>();
  for (int64_t first = begin; first < end; first += kChunk) {
    int32_t kept[kChunk];
    int count = 0;
    for (int64_t point = first; point < std::min(first + kChunk, end); ++point) {
      kept[count] = point;
      count += rows[point] >= 0;
    }
    for (int k = 0; k < count; ++k) {
      std::memcpy(voxels + rows[kept[k]] * columns, points + kept[k] * columns, columns * sizeof(float));
    }
  }
}

void ClearVoxels(const Call& call, int64_t voxels, int threads) {
  constexpr int64_t kFloatsPerTask = 1 << 20;
  ParallelFor(threads, voxels * call.max_points * call.points.shape[1], kFloatsPerTask,
              [&](int64_t begin, int64_t end) {
                std::memset(call.voxels.As<float>() + begin, 0, (end - begin) * sizeof(float));
              });
}

void FillFromCells(const Call& call, int threads) {
  constexpr int64_t kPointsPerTask = 1 << 17;
  const int64_t columns = call.points.shape[1];
  int64_t voxels = 0;
  const auto rows = GroupByCell(call, voxels);
  ClearVoxels(call, voxels, threads);
  const auto scatter = columns == 4 ? ScatterPoints<4> : columns == 5 ? ScatterPoints<5> : ScatterPoints<0>;
  ParallelFor(threads, call.points.shape[0], kPointsPerTask,
              [&](int64_t begin, int64_t end) { scatter(call, rows.get(), begin, end); });
}

void FillFromMembers(const Call& call, int threads) {
  constexpr int64_t kVoxelsPerTask = 1 << 13;
  const int64_t points = call.points.shape[0], columns = call.points.shape[1];
  const int32_t* const members = call.members.As<int32_t>();
  const auto is_index = [&](int64_t index) { return 0 <= index && index < points; };
  ClearVoxels(call, call.starts.shape[0], threads);
  ParallelFor(threads, call.starts.shape[0], kVoxelsPerTask, [&](int64_t begin, int64_t end) {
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
  call.cells.present ? FillFromCells(call, threads) : FillFromMembers(call, threads);
  return Status::Ok();
}

}  // namespace cannery::voxelize
