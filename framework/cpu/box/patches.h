// Two long lists in no spatial order would cost a test for every pair. Here each list is first sorted into
// patches of shapes that lie close together, and only patches whose bounds meet become tiles.
#pragma once

#include "pair_tiles.h"
#include "position_order.h"

namespace cannery {

// Whether sorting both lists costs less than testing all their pairs.
inline bool PaysToSortIntoPatches(int64_t a_count, int64_t b_count) {
  return std::min(a_count, b_count) >= 2048 && std::max(a_count, b_count) <= INT32_MAX;
}

// One batch of one side.
template <class T, class Shape>
class Patches {
 public:
  static constexpr int kLength = 256;
  static_assert(kLength <= kLongestLine && kLength <= kMaxLines, "a pair of patches must fit a tile");

  Patches(const Shape& shape, const ShapeList<T>& list, int64_t batch)
      : shape_(shape),
        shapes_(list.From(batch)),
        columns_(list.columns),
        bounds_(CeilDiv(list.count, kLength)) {
    members_ = OrderByPosition(list.count, kLength,
                               [&](int64_t index, int axis) { return shape.Position(At(index), axis); });
    std::vector<uint32_t> patches(list.count);
    for (int64_t rank = 0; rank < list.count; ++rank) patches[members_[rank]] = rank / kLength;
    std::iota(members_.begin(), members_.end(), 0);
    RadixSort(members_, patches.data());
    by_patch_.reset(new T[list.count * columns_]);
    for (int64_t k = 0; k < list.count; ++k) std::copy_n(At(members_[k]), columns_, &by_patch_[k * columns_]);

    PreparedShapes<T, Shape> prepared(shape, kLength);
    for (int64_t patch = 0; patch < count(); ++patch) {
      for (const int32_t member : Prepare(prepared, patch)) not_finite_.push_back(Members(patch)[member]);
      bounds_.Set(patch, prepared.bounds().Enclosure());
    }
    bounds_.Build(count());
  }

  int64_t count() const { return CeilDiv(members_.size(), kLength); }
  const Shape& shape() const { return shape_; }

  // An entry for each patch, which encloses its finite shapes.
  const BoundsTree<T>& bounds() const { return bounds_; }

  // The indices of the shapes that are not finite. They touch no other in a prepared patch.
  const std::vector<int32_t>& not_finite() const { return not_finite_; }

  // The indices of a patch's shapes, which rise.
  const int32_t* Members(int64_t patch) const { return &members_[patch * kLength]; }

  // Returns the places within the patch of the shapes that are not finite.
  const std::vector<int32_t>& Prepare(PreparedShapes<T, Shape>& prepared, int64_t patch) const {
    const int64_t length = std::min<int64_t>(kLength, members_.size() - patch * kLength);
    prepared.Prepare(&by_patch_[patch * kLength * columns_], length);
    return prepared.SetAsideNotFinite();
  }

 private:
  const T* At(int64_t index) const { return shapes_ + index * columns_; }

  const Shape shape_;
  const T* const shapes_;
  const int64_t columns_;
  std::vector<int32_t> members_;
  std::unique_ptr<T[]> by_patch_;  // The members' columns. A patch is prepared once for each patch near it.
  std::vector<int32_t> not_finite_;
  BoundsTree<T> bounds_;
};

// Calls work(patch of a, its prepared shapes, patch of b, its prepared shapes) for all patches whose bounds
// meet. All calls for one patch of a come from one thread.
template <class T, class ShapeA, class ShapeB, class Work>
void ForEachNearPatchPair(const Patches<T, ShapeA>& a, const Patches<T, ShapeB>& b, int threads,
                          const Work& work) {
  constexpr int64_t kPatchesPerTask = 4;
  ParallelFor(threads, a.count(), kPatchesPerTask, [&](int64_t begin, int64_t end) {
    PreparedShapes<T, ShapeA> rows(a.shape(), a.kLength);
    PreparedShapes<T, ShapeB> columns(b.shape(), b.kLength);
    for (int64_t a_patch = begin; a_patch < end; ++a_patch) {
      a.Prepare(rows, a_patch);
      b.bounds().ForEachTouching(a.bounds().At(a_patch), [&](int64_t word, uint64_t touching) {
        StopIfInterrupted();
        for (; touching != 0; touching &= touching - 1) {
          const int64_t b_patch = word * kWordBits + LowestBit(touching);
          b.Prepare(columns, b_patch);
          work(a_patch, rows, b_patch, columns);
        }
      });
    }
  });
}

}  // namespace cannery
