// The loops around the box formula. Each gives the same bits for the same pair.
#pragma once

#include "prepared_boxes.h"

namespace cannery {

template <class T>
class BoxMeasurer {
 public:
  using Boxes = PreparedBoxes<T>;

  BoxMeasurer(const BoxLayout& layout, Measure measure) : layout_(layout), measure_(measure) {}

  const BoxLayout& layout() const { return layout_; }

  // out[k] = one[index] with many[first + k], for k < count. `first` is a multiple of Boxes::kLanes.
  void OneWithMany(T* out, const Boxes& one, int64_t index, const Boxes& many, int64_t first, int64_t count,
                   bool one_is_a) const;

  // out[k] = a[a_indices[k]] with b[b_indices[k]], for k < count rounded up to a multiple of Boxes::kLanes.
  void Listed(T* out, const Boxes& a, const int32_t* a_indices, const Boxes& b, const int32_t* b_indices,
              int count) const;

  // Which of the `suspects` in a word of `boxes` give more than `threshold` with boxes[index], that one being
  // a.
  uint64_t Exceeding(T threshold, const Boxes& boxes, int64_t index, int64_t word, uint64_t suspects) const;

  // out[k] = a[k] with b[k], for boxes as the user gave them.
  void Aligned(T* out, const T* a, const T* b, int64_t count) const;

 private:
  BoxLayout layout_;
  Measure measure_;
};

}  // namespace cannery
