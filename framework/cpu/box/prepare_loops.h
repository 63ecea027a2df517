// The loops that prepare shapes. prepared_boxes.cpp shows how a kind of shape instantiates them.
#pragma once

#include <array>

#include "framework/cpu/common/simd_twin.h"
#include "prepared_shapes.h"
#include "simd_shape.h"

namespace cannery {

// A copy of the shapes after the last whole group, filled up to a group with zeros.
template <int kColumns, class T>
std::array<T, kColumns * simd::kLanes<T>> LastGroup(const T* shapes, int64_t count) {
  std::array<T, kColumns * simd::kLanes<T>> padded = {};
  std::copy(shapes + RoundDown(count, simd::kLanes<T>) * kColumns, shapes + count * kColumns, padded.begin());
  return padded;
}

// Prefetches a group of shapes that lies some way after `shapes`. That may be past their end, which is
// harmless for an address but not allowed for a pointer.
template <int kColumns, class T>
CANNERY_INLINE void PrefetchLater(const T* shapes) {
  constexpr int kBytesAhead = 2048, kCacheLineBytes = 64;
  const uintptr_t later = reinterpret_cast<uintptr_t>(shapes) + kBytesAhead;
#pragma GCC unroll 8
  for (int line = 0; line < kColumns * simd::kBytes; line += kCacheLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(later + line));
  }
}

// Prepares a group of shapes from each of two places.
template <int kColumns, class T, class Shape>
CANNERY_INLINE void PrepareTwoGroups(ShapeGroup<T, Shape>& first, const T* first_shapes,
                                     ShapeGroup<T, Shape>& second, const T* second_shapes,
                                     const Shape& shape) {
  PrefetchLater<kColumns>(first_shapes);
  PrefetchLater<kColumns>(second_shapes);
  simd::Vector<T> of_first[kColumns], of_second[kColumns];
  simd::Columns<T, kColumns>::Load(of_first, first_shapes);
  simd::Columns<T, kColumns>::Load(of_second, second_shapes);
  Twin<simd::Vector<T>> columns[Shape::kMaxColumns] = {};
#pragma GCC unroll 8
  for (int column = 0; column < kColumns; ++column) columns[column] = {of_first[column], of_second[column]};

  typename Shape::template Prepared<Twin<simd::Vector<T>>> twins = {};
  SimdShape<Shape>::template Fixed<kColumns>(shape).Prepare(TwinLanes<T>(), twins, columns);
  Unzip(first, second, twins);
}

template <int kColumns, class T, class Shape>
void PrepareWholeGroups(ShapeGroup<T, Shape>* groups, const T* shapes, int64_t group_count, Shape shape) {
  constexpr int kGroupValues = simd::kLanes<T> * kColumns;
  for (int64_t group = 0; group < group_count; group += 2) {
    const int64_t next = std::min(group + 1, group_count - 1);
    PrepareTwoGroups<kColumns>(groups[group], shapes + group * kGroupValues, groups[next],
                               shapes + next * kGroupValues, shape);
  }
}

template <class T, class Shape>
void PrepareGroups(ShapeGroup<T, Shape>* groups, const T* shapes, int64_t count, const Shape& shape) {
  SimdShape<Shape>::WithColumns(shape, [&](auto columns) {
    constexpr int kColumns = decltype(columns)::value;
    const int64_t whole = count / simd::kLanes<T>;
    if (whole > 0) PrepareWholeGroups<kColumns>(groups, shapes, whole, shape);
    if (count % simd::kLanes<T> == 0) return;
    PrepareWholeGroups<kColumns>(groups + whole, LastGroup<kColumns>(shapes, count).data(), 1, shape);
  });
}

template <class T, class Shape>
void PreparedShapes<T, Shape>::FindBounds() {
  const Shape shape = shape_;
  for (int64_t group = 0, group_count = CeilDiv(count_, kLanes); group < group_count; ++group) {
    shape.Bounds(SimdLanes<T>(), bounds_.Group(group).low, bounds_.Group(group).high, groups_[group]);
  }
  bounds_.Build(count_);
}

}  // namespace cannery
