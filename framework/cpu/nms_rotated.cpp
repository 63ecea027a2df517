// Each label is swept on its own. Its boxes are laid out by position, so a kept box meets only its
// neighbours.
#include <cmath>

#include "box/box_measurer.h"
#include "common/parallel.h"
#include "common/radix_sort.h"
#include "nms_rotated_call.h"
#include "op_host/boxes/box_call.h"
#include "op_kernel/common/sizes.h"

namespace cannery::nms_rotated {
namespace {

constexpr int64_t kBoxesPerTask = 2048;  // Worth starting a thread for.
constexpr int64_t kFewBoxes = 256;       // Sorting so few costs more than it saves.

// The boxes of one label, as rising indices into the call's boxes.
struct Members {
  const int32_t* indices;
  int64_t count;
};

// An order of the members in which each run of 64 is a roughly square patch: strips across x, each sorted by
// y. It goes by rank alone, so outliers do not spoil it.
template <class T>
std::vector<int32_t> OrderByPosition(const T* boxes, Members members, const BoxLayout& layout) {
  std::vector<int32_t> order = Indices(members.count);
  if (members.count <= kFewBoxes) return order;
  std::vector<uint32_t> keys(members.count);
  const auto sort_along = [&](int axis) {
    for (int64_t k = 0; k < members.count; ++k) {
      const T* box = boxes + int64_t{members.indices[k]} * ColumnsOf(layout) + axis;
      keys[k] = SortKey(layout.corners ? box[0] + box[ColumnsOf(layout) / 2] : box[0]);
    }
    RadixSort(order, keys.data());
  };
  sort_along(0);
  const uint32_t strip_length = kWordBits * std::lround(std::sqrt(members.count / kWordBits));
  std::vector<uint32_t> strips(members.count);
  for (uint32_t k = 0; k < members.count; ++k) strips[order[k]] = k / strip_length;
  sort_along(1);
  RadixSort(order, strips.data());
  return order;
}

template <class T>
class Sweep {
  using Lanes = SimdLanes<T>;

 public:
  Sweep(const Call& call, Members members)
      : members_(members),
        threshold_(call.iou_threshold),
        measurer_(FootprintLayout(call), Measure::kIou),
        boxes_(members.count),
        places_(members.count),
        undecided_(CeilDiv(members.count, kWordBits), ~uint64_t{0}) {
    const BoxLayout& layout = measurer_.layout();
    const int64_t columns = ColumnsOf(layout);
    const std::vector<int32_t> order = OrderByPosition(call.boxes.As<T>(), members, layout);
    std::vector<T> arranged(members.count * columns);
    for (int32_t place = 0; place < members.count; ++place) {
      places_[order[place]] = place;
      const T* box = call.boxes.As<T>() + members.indices[order[place]] * columns;
      std::copy_n(box, columns, &arranged[place * columns]);
    }
    boxes_.Prepare(arranged.data(), members.count, layout);
    boxes_.HideShapeless();
  }

  void MarkKept(uint8_t* kept, int64_t most) {
    for (int64_t member = 0; member < members_.count && most > 0; ++member) {
      const uint32_t place = places_[member];
      const uint64_t bit = uint64_t{1} << place % kWordBits;
      if ((undecided_[place / kWordBits] & bit) == 0) continue;
      undecided_[place / kWordBits] ^= bit;
      kept[members_.indices[member]] = true;
      --most;
      if (threshold_ < 1) DropAround(place);
    }
  }

 private:
  void DropAround(int64_t place) {
    boxes_.bounds().ForEachTouching(boxes_.bounds().At(place), [&](int64_t word, uint64_t touching) {
      const uint64_t suspects = touching & undecided_[word];
      if (suspects == 0) return;
      undecided_[word] &= ~measurer_.Exceeding(threshold_, boxes_, place, word, suspects);
    });
  }

  const Members members_;
  const T threshold_;
  const BoxMeasurer<T> measurer_;
  PreparedBoxes<T> boxes_;
  std::vector<int32_t> places_;      // Where each member lies in boxes_.
  std::vector<uint64_t> undecided_;  // A bit per place: neither kept nor dropped yet.
};

template <class T>
std::vector<uint8_t> FindKept(const Call& call, int threads) {
  const int64_t count = At(call.boxes.shape, 0);
  const int64_t* labels = call.labels.As<int64_t>();
  std::vector<int32_t> by_label = Indices(count);
  if (call.labels.present) RadixSort(by_label, labels);
  const auto starts_label = [&](int64_t k) {
    return k == 0 || k == count || (call.labels.present && labels[by_label[k]] != labels[by_label[k - 1]]);
  };

  // A piece of work is the labels that start inside it.
  std::vector<uint8_t> kept(count);
  ParallelFor(call.labels.present ? threads : 1, count, kBoxesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; ++first) {
      if (!starts_label(first)) continue;
      Members members = {&by_label[first], 1};
      while (!starts_label(first + members.count)) ++members.count;
      Sweep<T>(call, members).MarkKept(kept.data(), At(call.keep.shape, 0));
    }
  });
  return kept;
}

}  // namespace

Status Run(const Call& call, int threads) {
  const int64_t most = At(call.keep.shape, 0);
  int64_t* keep = call.keep.As<int64_t>();
  int64_t count = 0;
  if (most > 0) {
    const auto kept =
        call.boxes.type == DType::kFloat64 ? FindKept<double>(call, threads) : FindKept<float>(call, threads);
    for (size_t index = 0; index < kept.size() && count < most; ++index) {
      keep[count] = index;
      count += kept[index];
    }
  }
  std::fill(keep + count, keep + most, -1);
  *call.count.As<int64_t>() = count;
  return Status::Ok();
}

}  // namespace cannery::nms_rotated
