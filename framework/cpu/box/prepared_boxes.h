// Boxes after the work that is done once per box.
#pragma once

#include <array>
#include <cstring>
#include <memory>

#include "bounds_tree.h"
#include "framework/cpu/common/simd_twin.h"
#include "op_host/boxes/box_call.h"
#include "op_kernel/common/sizes.h"
#include "op_kernel/formulas/box_prepare.h"

namespace cannery {

// The boxes after the last whole group, and then boxes of zero size.
template <class T>
std::array<T, 7 * simd::kLanes<T>> LastGroup(const T* boxes, int64_t count, const BoxLayout& layout) {
  std::array<T, 7 * simd::kLanes<T>> padded = {};
  const int64_t first = count - count % simd::kLanes<T>;
  std::copy(boxes + first * ColumnsOf(layout), boxes + count * ColumnsOf(layout), padded.begin());
  return padded;
}

// Has memory start on a register of boxes some way after these.
template <int kColumns, class T>
CANNERY_INLINE void PrefetchLater(const T* boxes) {
  constexpr int kLookAhead = 2048 / sizeof(T), kCacheLine = 64 / sizeof(T);
#pragma GCC unroll 7
  for (int line = 0; line < kColumns * simd::kLanes<T>; line += kCacheLine)
    __builtin_prefetch(boxes + kLookAhead + line);
}

// Prepares a register of boxes from each of two places.
template <int kColumns, class T>
CANNERY_INLINE void PrepareTwoGroups(Box<simd::Vector<T>>& first, const T* first_boxes,
                                     Box<simd::Vector<T>>& second, const T* second_boxes, BoxLayout layout) {
  PrefetchLater<kColumns>(first_boxes);
  PrefetchLater<kColumns>(second_boxes);
  simd::Vector<T> of_first[kColumns], of_second[kColumns];
  simd::Columns<T, kColumns>::Load(of_first, first_boxes);
  simd::Columns<T, kColumns>::Load(of_second, second_boxes);
  Twin<simd::Vector<T>> columns[7] = {};
#pragma GCC unroll 7
  for (int column = 0; column < kColumns; ++column) columns[column] = {of_first[column], of_second[column]};

  layout.has_z = kColumns == 7;
  layout.volume = layout.has_z && layout.volume;
  Box<Twin<simd::Vector<T>>> twins = {};
  PrepareBox(TwinLanes<T>(), twins, columns, layout);
  Unzip(first, second, twins);
}

// Prepares boxes in groups of one register each. Spare lanes of the last group get a box of zero size.
template <class T>
void PrepareGroups(Box<simd::Vector<T>>* groups, const T* boxes, int64_t count, const BoxLayout& layout);

// A list of prepared boxes, with their bounds.
template <class T>
class PreparedBoxes {
 public:
  using Value = simd::Vector<T>;
  static constexpr int kLanes = simd::kLanes<T>;

  explicit PreparedBoxes(int64_t capacity)
      : groups_(new Box<Value>[CeilDiv(capacity, kLanes)]), bounds_(capacity) {}

  // Replaces the list.
  void Prepare(const T* boxes, int64_t count, const BoxLayout& layout);

  // Boxes of zero size, and those that are not finite, touch no other from now on.
  void HideShapeless();

  int64_t count() const { return count_; }
  const BoundsTree<T>& bounds() const { return bounds_; }

  // The boxes from index * kLanes on.
  const Box<Value>& Group(int64_t index) const { return groups_[index]; }

  CANNERY_INLINE Box<Value> Broadcast(int64_t index) const {
    const T* first_field = Scalars() + OffsetOf(index);
    return MakeBox([&](int offset) { return SimdLanes<T>::Broadcast(first_field[offset]); });
  }

  // The boxes at the next kLanes of `indices`.
  CANNERY_INLINE Box<Value> Gather(const int32_t* indices) const {
    simd::Vector<int32_t, kLanes> offsets;
    std::memcpy(&offsets, indices, sizeof offsets);
    offsets = OffsetOf(offsets);
    return MakeBox([&](int offset) { return simd::Gather(Scalars() + offset, offsets); });
  }

 private:
  static constexpr int kFields = sizeof(Box<Value>) / sizeof(Value);

  const T* Scalars() const { return reinterpret_cast<const T*>(groups_.get()); }

  template <class Index>
  static CANNERY_INLINE Index OffsetOf(Index index) {
    return (index & -kLanes) * (kFields - 1) + index;
  }

  // The compiler drops the reading of fields that the formula does not use.
  template <class Read>
  static CANNERY_INLINE Box<Value> MakeBox(const Read& read) {
    return MakeBox(read, std::make_integer_sequence<int, kFields>());
  }
  template <class Read, int... kField>
  static CANNERY_INLINE Box<Value> MakeBox(const Read& read, std::integer_sequence<int, kField...>) {
    Box<Value> box;
    ((reinterpret_cast<Value*>(&box)[kField] = read(kField * kLanes)), ...);
    return box;
  }

  std::unique_ptr<Box<Value>[]> groups_;
  BoundsTree<T> bounds_;
  int64_t count_ = 0;
};

}  // namespace cannery
