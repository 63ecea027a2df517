#include "locate_points_call.h"
#include "points/point_sweep.h"

namespace cannery::locate_points {

Status Run(const Call& call, int threads) {
  ForEachPointRun(call, threads, [&](const auto& run, int64_t first) {
    int64_t* const index = call.index.As<int64_t>() + first;
    std::fill_n(index, run.count(), -1);
    for (int candidate = 0; candidate < run.candidate_count(); ++candidate) {
      run.Test(candidate, [&](int point, int32_t group, uint32_t bits) {
        index[point] = run.tree().LowestIndex(group, bits);
        return bits == 0;
      });
    }
  });
  return Status::Ok();
}

}  // namespace cannery::locate_points
