// The loops around a formula. All of them give the same bits for the same pair. measurer_loops.h defines
// them, for one .cpp file of each formula to instantiate.
#pragma once

#include "prepared_shapes.h"

namespace cannery {

template <class T, class Formula>
class Measurer {
 public:
  using ShapesA = PreparedShapes<T, typename Formula::ShapeA>;
  using ShapesB = PreparedShapes<T, typename Formula::ShapeB>;
  static constexpr bool kOneKind = std::is_same_v<ShapesA, ShapesB>;

  explicit Measurer(const Formula& formula) : formula_(formula) {}

  const Formula& formula() const { return formula_; }

  // out[k] = a[row] with b[first + k], for k < count. `first` is a multiple of the lanes of a register.
  void Row(T* out, const ShapesA& a, int64_t row, const ShapesB& b, int64_t first, int64_t count) const;

  // out[k] = a[first + k] with b[column], in the same way.
  void Column(T* out, const ShapesA& a, int64_t first, int64_t count, const ShapesB& b, int64_t column) const;

  // out[k] = a[a_indices[k]] with b[b_indices[k]], for k < count rounded up to whole registers.
  void Listed(T* out, const ShapesA& a, const int32_t* a_indices, const ShapesB& b, const int32_t* b_indices,
              int count) const;

  // The matrices of all batches, end to end. a holds `rows` shapes of each batch, and b `columns`. There may
  // be 2^16 pairs in all.
  void Batches(T* out, const ShapesA& a, int rows, const ShapesB& b, int columns) const;

  // Which of the `candidates` among the 64 shapes of b's `word` give more than `threshold` with a[row].
  uint64_t Exceeding(T threshold, const ShapesA& a, int64_t row, const ShapesB& b, int64_t word,
                     uint64_t candidates) const;

  // out[k] = a[k] with b[k], for shapes that are not yet prepared. This needs kOneKind.
  void Aligned(T* out, const T* a, const T* b, int64_t count) const;

 private:
  Formula formula_;
};

}  // namespace cannery
