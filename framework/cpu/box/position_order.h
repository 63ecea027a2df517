// Orders shapes so that neighbours in the list are neighbours in the plane.
#pragma once

#include <cmath>

#include "framework/cpu/common/radix_sort.h"

namespace cannery {

// An order of 0 to count - 1 in which each run of `run` shapes is a compact patch. The shapes are cut into
// strips across x, and each strip is sorted by y. Only ranks count, so outliers do no harm.
// position(index, axis) is a shape's place along axis 0 or 1, and `count` is at least `run`.
template <class Position>
std::vector<int32_t> OrderByPosition(int64_t count, int run, const Position& position) {
  std::vector<int32_t> order = Indices(count);
  std::vector<uint32_t> keys(count);
  const auto sort_along = [&](int axis) {
    for (int64_t index = 0; index < count; ++index) keys[index] = SortKey(position(index, axis));
    RadixSort(order, keys.data());
  };
  sort_along(0);
  const uint32_t strip_length = run * std::lround(std::sqrt(count / run));
  std::vector<uint32_t> strips(count);
  for (uint32_t rank = 0; rank < count; ++rank) strips[order[rank]] = rank / strip_length;
  sort_along(1);
  RadixSort(order, strips.data());
  return order;
}

}  // namespace cannery
