#include "points/point_sweep.h"
#include "points_in_boxes_call.h"

namespace cannery::points_in_boxes {
namespace {

// The boxes of one group that hold one point.
struct Holders {
  int32_t point;
  int32_t group;
  uint32_t bits;
};

// Listing the groups that hold a point takes no branch, and most hold none.
template <class Points>
void WriteRows(bool* rows, int64_t pitch, const Points& run) {
  constexpr int kListLength = 256;
  Holders list[kListLength];
  int listed = 0;
  const auto write_list = [&] {
    for (const Holders* holders = list; holders < list + listed; ++holders) {
      bool* const row = rows + holders->point * pitch;
      for (uint32_t bits = holders->bits; bits != 0; bits &= bits - 1) {
        row[run.tree().LowestIndex(holders->group, bits)] = true;
      }
    }
    listed = 0;
  };
  std::fill_n(rows, run.count() * pitch, false);
  for (int point = 0; point < run.count(); ++point) {
    run.Test(point, [&](int32_t group, uint32_t bits) {
      list[listed] = {point, group, bits};
      listed += bits != 0;
      if (listed == kListLength) write_list();
      return true;
    });
  }
  write_list();
}

}  // namespace

Status Run(const Call& call, int threads) {
  const int64_t boxes = ShapesPerBatch(call.boxes);
  ForEachPointRun(call, threads, [&](const auto& run, int64_t first) {
    WriteRows(call.inside.As<bool>() + first * boxes, boxes, run);
  });
  return Status::Ok();
}

}  // namespace cannery::points_in_boxes
