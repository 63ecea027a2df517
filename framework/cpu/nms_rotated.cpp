// Boxes of different images or labels never meet, so each image, or each label of one, is a task of its own.
#include "box/greedy_nms.h"
#include "box/overlap_formulas.h"
#include "nms_rotated_call.h"

namespace cannery::nms_rotated {
namespace {

constexpr int64_t kBoxesPerTask = 2048;  // So many are worth starting a thread for.

// A flag for each of the image's first `count` boxes.
template <class T>
std::vector<uint8_t> FindKept(const Call& call, int64_t image, int64_t count, int threads) {
  const ShapeList<T> boxes(call.boxes);
  const int64_t* labels = call.labels.present ? call.labels.As<int64_t>() + image * boxes.count : nullptr;
  std::vector<int32_t> by_label = Indices(count);
  if (labels) RadixSort(by_label, labels);
  const auto starts_label = [&](int64_t k) {
    return k == 0 || k == count || (labels && labels[by_label[k]] != labels[by_label[k - 1]]);
  };

  // A task takes the labels that start within its range of by_label.
  std::vector<uint8_t> kept(count);
  ParallelFor(labels ? threads : 1, count, kBoxesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; ++first) {
      if (!starts_label(first)) continue;
      Members members = {&by_label[first], 1};
      while (!starts_label(first + members.count)) ++members.count;
      WithOverlapFormula(FootprintLayout(call), Measure::kIou, [&](auto iou) {
        GreedyNms<T, decltype(iou)>(iou, call.iou_threshold, boxes.From(image), boxes.columns, members)
            .MarkKept(kept.data(), At(call.keep.shape, -1));
      });
    }
  });
  return kept;
}

void RunImage(const Call& call, int64_t image, int threads) {
  const int64_t max_kept = At(call.keep.shape, -1), boxes = ShapesPerBatch(call.boxes);
  const int64_t length =
      call.lengths.present ? std::clamp<int64_t>(call.lengths.As<int64_t>()[image], 0, boxes) : boxes;
  int64_t* keep = call.keep.As<int64_t>() + image * max_kept;
  int64_t count = 0;
  if (max_kept > 0 && length > 0) {
    const auto kept = call.boxes.type == DType::kFloat64 ? FindKept<double>(call, image, length, threads)
                                                         : FindKept<float>(call, image, length, threads);
    for (int64_t index = 0; index < length && count < max_kept; ++index) {
      keep[count] = index;
      count += kept[index];
    }
  }
  std::fill(keep + count, keep + max_kept, -1);
  call.count.As<int64_t>()[image] = count;
}

}  // namespace

Status Run(const Call& call, int threads) {
  const int64_t images = BatchesOf(call.boxes);
  const int64_t images_per_task = CeilDiv(kBoxesPerTask, ShapesPerBatch(call.boxes) + 1);
  ParallelFor(threads, images, images_per_task, [&](int64_t begin, int64_t end) {
    for (int64_t image = begin; image < end; ++image) RunImage(call, image, images == 1 ? threads : 1);
  });
  return Status::Ok();
}

}  // namespace cannery::nms_rotated
