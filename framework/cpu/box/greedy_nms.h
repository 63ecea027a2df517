// Greedy NMS of one set of shapes. They are laid out by position, so a kept one meets only its neighbours.
#pragma once

#include "measurer.h"
#include "pair_tiles.h"
#include "position_order.h"

namespace cannery {

// Some shapes of a list, as their indices in the order of falling score.
struct Members {
  const int32_t* indices;
  int64_t count;
};

// Both sides of the formula are of one kind, which has the field `size`.
template <class T, class Formula>
class GreedyNms {
 public:
  // `shapes` has `columns` values for each shape.
  GreedyNms(const Formula& iou, T threshold, const T* shapes, int64_t columns, Members members)
      : members_(members),
        threshold_(threshold),
        measurer_(iou),
        prepared_(iou.a_shape(), members.count),
        places_(members.count),
        undecided_(CeilDiv(members.count, kWordBits), ~uint64_t{0}) {
    const auto shape_of = [&](int64_t member) { return shapes + members.indices[member] * columns; };
    const auto position = [&](int64_t member, int axis) {
      return iou.a_shape().Position(shape_of(member), axis);
    };
    const std::vector<int32_t> order = members.count > kFewShapes
                                           ? OrderByPosition(members.count, kWordBits, position)
                                           : Indices(members.count);
    std::vector<T> arranged(members.count * columns);
    for (int32_t place = 0; place < members.count; ++place) {
      places_[order[place]] = place;
      std::copy_n(shape_of(order[place]), columns, &arranged[place * columns]);
    }
    prepared_.Prepare(arranged.data(), members.count);
    // A shape that has no area, or is not finite, drops no other and is never dropped.
    prepared_.HideIf([](const auto& group, int lane) { return !(group.size[lane] > 0); });
  }

  // Sets kept[index] for the first `max_kept` shapes that are kept.
  void MarkKept(uint8_t* kept, int64_t max_kept) {
    for (int64_t member = 0; member < members_.count && max_kept > 0; ++member) {
      const uint32_t place = places_[member];
      const uint64_t bit = uint64_t{1} << place % kWordBits;
      if ((undecided_[place / kWordBits] & bit) == 0) continue;
      undecided_[place / kWordBits] ^= bit;
      kept[members_.indices[member]] = true;
      if (--max_kept % kKeptBetweenPolls == 0) StopIfInterrupted();
      if (threshold_ < 1) DropAround(place);
    }
  }

 private:
  static constexpr int64_t kFewShapes = 256;  // Sorting so few costs more than it saves.
  static constexpr int64_t kKeptBetweenPolls = 64;

  void DropAround(int64_t place) {
    prepared_.bounds().ForEachTouching(prepared_.bounds().At(place), [&](int64_t word, uint64_t touching) {
      const uint64_t candidates = touching & undecided_[word];
      if (candidates == 0) return;
      undecided_[word] &= ~measurer_.Exceeding(threshold_, prepared_, place, prepared_, word, candidates);
    });
  }

  const Members members_;
  const T threshold_;
  const Measurer<T, Formula> measurer_;
  typename Measurer<T, Formula>::ShapesA prepared_;
  std::vector<int32_t> places_;      // Where each member lies in prepared_.
  std::vector<uint64_t> undecided_;  // A bit for each place whose shape is neither kept nor dropped yet.
};

}  // namespace cannery
