// Boxes of different labels never meet, so each label is a task of its own.
#include "box/greedy_nms.h"
#include "box/simd_box.h"
#include "nms_rotated_call.h"

namespace cannery::nms_rotated {
namespace {

constexpr int64_t kBoxesPerTask = 2048;  // So many are worth starting a thread for.

template <class T>
std::vector<uint8_t> FindKept(const Call& call, int threads) {
  const int64_t count = At(call.boxes.shape, 0);
  const OverlapFormula iou{FootprintLayout(call), Measure::kIou};
  const int64_t* labels = call.labels.As<int64_t>();
  std::vector<int32_t> by_label = Indices(count);
  if (call.labels.present) RadixSort(by_label, labels);
  const auto starts_label = [&](int64_t k) {
    return k == 0 || k == count || (call.labels.present && labels[by_label[k]] != labels[by_label[k - 1]]);
  };

  // A task takes the labels that start within its range of by_label.
  std::vector<uint8_t> kept(count);
  ParallelFor(call.labels.present ? threads : 1, count, kBoxesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; ++first) {
      if (!starts_label(first)) continue;
      Members members = {&by_label[first], 1};
      while (!starts_label(first + members.count)) ++members.count;
      GreedyNms<T, OverlapFormula>(iou, call.iou_threshold, call.boxes.As<T>(), At(call.boxes.shape, 1),
                                   members)
          .MarkKept(kept.data(), At(call.keep.shape, 0));
    }
  });
  return kept;
}

}  // namespace

Status Run(const Call& call, int threads) {
  const int64_t max_kept = At(call.keep.shape, 0);
  int64_t* keep = call.keep.As<int64_t>();
  int64_t count = 0;
  if (max_kept > 0) {
    const auto kept =
        call.boxes.type == DType::kFloat64 ? FindKept<double>(call, threads) : FindKept<float>(call, threads);
    for (size_t index = 0; index < kept.size() && count < max_kept; ++index) {
      keep[count] = index;
      count += kept[index];
    }
  }
  std::fill(keep + count, keep + max_kept, -1);
  *call.count.As<int64_t>() = count;
  return Status::Ok();
}

}  // namespace cannery::nms_rotated
