// Shapes after the work that is done once per shape. They are kept in groups of one register each.
#pragma once

#include <cstring>
#include <vector>

#include "bounds_tree.h"
#include "op_kernel/formulas/box_prepare.h"

namespace cannery {

template <class T, class Shape>
using ShapeGroup = typename Shape::template Prepared<simd::Vector<T>>;

// The spare lanes of the last group get a shape whose columns are 0. prepare_loops.h defines this function
// and PreparedShapes::FindBounds, for one .cpp file of each kind of shape to instantiate.
template <class T, class Shape>
void PrepareGroups(ShapeGroup<T, Shape>* groups, const T* shapes, int64_t count, const Shape& shape);

// A list of prepared shapes. A short one allocates nothing.
template <class T, class Shape>
class PreparedShapes {
 public:
  using Value = simd::Vector<T>;
  using Group = ShapeGroup<T, Shape>;
  static constexpr int kLanes = simd::kLanes<T>;

  PreparedShapes(const Shape& shape, int64_t capacity)
      : shape_(shape), groups_(CeilDiv(capacity, kLanes)), bounds_(capacity) {}

  // Replaces the list.
  void Prepare(const T* shapes, int64_t count) {
    PrepareWithoutBounds(shapes, count);
    FindBounds();
  }
  void PrepareWithoutBounds(const T* shapes, int64_t count) {
    count_ = count;
    set_aside_.clear();
    PrepareGroups<T, Shape>(groups_.data(), shapes, count, shape_);
  }

  // The shapes for which hide(group, lane) holds touch no other from now on.
  template <class Hide>
  void HideIf(const Hide& hide) {
    for (int64_t index = 0; index < count_; ++index) {
      if (hide(groups_[index / kLanes], index % kLanes)) bounds_.Set(index, BoundsTree<T>::Nowhere());
    }
    bounds_.Build(count_);
  }

  // A shape that is not finite touches every other, and all its results are NaN. This hides such shapes, so
  // that they cost nothing as padding, and lists them in rising order for the caller to fill in the NaN.
  const std::vector<int32_t>& SetAsideNotFinite() {
    const size_t known = set_aside_.size();
    for (int64_t first = 0; first < count_; first += kLanes) {
      auto whole_plane = SimdLanes<T>::NewMask();
      SimdLanes<T>::EqualTo(whole_plane, bounds_.Group(first / kLanes).low.x, -kPlaneEdge<T>);
      for (uint64_t lanes = SimdLanes<T>::Bits(whole_plane); lanes != 0; lanes &= lanes - 1) {
        set_aside_.push_back(first + LowestBit(lanes));
        bounds_.Set(set_aside_.back(), BoundsTree<T>::Nowhere());
      }
    }
    if (set_aside_.size() > known) bounds_.Build(count_);
    return set_aside_;
  }

  int64_t count() const { return count_; }
  const BoundsTree<T>& bounds() const { return bounds_; }

  // The shapes from index * kLanes on.
  const Group& GroupAt(int64_t index) const { return groups_[index]; }

  // One shape in all lanes.
  CANNERY_INLINE Group Broadcast(int64_t index) const {
    const T* first_field = Scalars() + OffsetOf(index);
    return MakeGroup([&](int field) { return SimdLanes<T>::Broadcast(first_field[field * kLanes]); });
  }

  // The shapes at the next kLanes of `indices`.
  CANNERY_INLINE Group Gather(const int32_t* indices) const {
    Indices offsets;
    std::memcpy(&offsets, indices, sizeof offsets);
    return Gather(offsets);
  }

  // The shapes at `indices`, which are whole numbers. Where they lie close together, permuting two groups is
  // several times faster than a gather.
  CANNERY_INLINE Group Pick(Value indices) const {
    const Indices whole = __builtin_convertvector(indices, Indices);
#ifndef __clang__  // It has no permutation by indices that are known only at run time.
    const int first = static_cast<int>(simd::SmallestLane<T>(indices)) & -kLanes;
    if (SimdLanes<T>::Bits(simd::Target<T>::Less(indices, SimdLanes<T>::Broadcast(first + 2 * kLanes))) ==
        LowBits(kLanes)) {
      const auto picks = __builtin_convertvector(whole - first, typename SimdLanes<T>::Integers);
      const Value* low = reinterpret_cast<const Value*>(&groups_[first / kLanes]);
      const Value* high = first + kLanes < count_ ? low + kFields : low;
      return MakeGroup([&](int field) { return __builtin_shuffle(low[field], high[field], picks); });
    }
#endif
    return Gather(whole);
  }

 private:
  using Indices = simd::Vector<int32_t, kLanes>;
  static constexpr int kFields = sizeof(Group) / sizeof(Value);

  void FindBounds();

  const T* Scalars() const { return reinterpret_cast<const T*>(groups_.data()); }

  // Where a shape's first field lies among the Scalars.
  template <class Index>
  static CANNERY_INLINE Index OffsetOf(Index index) {
    return (index & -kLanes) * (kFields - 1) + index;
  }

  CANNERY_INLINE Group Gather(Indices indices) const {
    const Indices offsets = OffsetOf(indices);
    return MakeGroup([&](int field) { return simd::Gather(Scalars() + field * kLanes, offsets); });
  }

  // The compiler drops the reading of fields that the formula does not use.
  template <class Read>
  static CANNERY_INLINE Group MakeGroup(const Read& read) {
    return MakeGroup(read, std::make_integer_sequence<int, kFields>());
  }
  template <class Read, int... kField>
  static CANNERY_INLINE Group MakeGroup(const Read& read, std::integer_sequence<int, kField...>) {
    Group group;
    ((reinterpret_cast<Value*>(&group)[kField] = read(kField)), ...);
    return group;
  }

  const Shape shape_;
  SmallBuffer<Group, kWordBits / kLanes> groups_;
  BoundsTree<T> bounds_;
  std::vector<int32_t> set_aside_;
  int64_t count_ = 0;
};

}  // namespace cannery
