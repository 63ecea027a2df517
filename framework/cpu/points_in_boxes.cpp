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

template <class Tree>
CANNERY_INLINE void Mark(bool* row, const Holders& holders, const Tree& tree) {
  if (!tree.IsConsecutive(holders.group)) {
    for (uint32_t bits = holders.bits; bits != 0; bits &= bits - 1)
      row[tree.LowestIndex(holders.group, bits)] = true;
    return;
  }
  // The product moves each of four bits to a byte of its own.
  bool* const first = row + tree.LowestIndex(holders.group, 1);
  for (int bit = 0; bit < Tree::kGroupBoxes; bit += 4) {
    const uint32_t bytes = (holders.bits >> bit & 0xf) * 0x204081 & 0x01010101;
    std::memcpy(first + bit, &bytes, std::min(Tree::kGroupBoxes, 4));
  }
}

// Listing the groups that hold a point takes no branch, and most hold none.
template <class Points>
void WriteRows(bool* rows, int64_t pitch, const Points& run) {
  constexpr int kListLength = 256;
  Holders list[kListLength];
  int listed = 0;
  const auto write_list = [&] {
    for (int k = 0; k < listed; ++k) Mark(rows + list[k].point * pitch, list[k], run.tree());
    listed = 0;
  };
  std::fill_n(rows, run.count() * pitch, false);
  for (int candidate = 0; candidate < run.candidate_count(); ++candidate) {
    run.Test(candidate, [&](int point, int32_t group, uint32_t bits) {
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
