// Boxes and their overlap for the CPU's loops. Options that decide which columns and fields are read become
// constants here, so that each loop keeps only what it needs in registers.
#pragma once

#include "framework/cpu/common/simd_layout.h"
#include "op_kernel/formulas/box_shape.h"
#include "simd_shape.h"

namespace cannery {

template <>
struct SimdShape<BoxShape> {
  // Calls loop(columns), where `columns` is an integral_constant.
  template <class Loop>
  static void WithColumns(const BoxShape& shape, const Loop& loop) {
    shape.layout.has_z ? loop(std::integral_constant<int, 7>()) : loop(std::integral_constant<int, 5>());
  }

  // The same shape, with whatever follows from its number of columns as constants.
  template <int kColumns>
  static CANNERY_INLINE BoxShape Fixed(BoxShape shape) {
    shape.layout.has_z = kColumns == 7;
    shape.layout.volume = shape.layout.has_z && shape.layout.volume;
    return shape;
  }

  // Loads a register of shapes, into one register for each column.
  template <int kColumns, class T>
  static CANNERY_INLINE void Load(simd::Vector<T>* columns, const T* shapes) {
    simd::Columns<T, kColumns>::Load(columns, shapes);
  }
};

template <>
struct SimdFormula<OverlapFormula> {
  // Calls loop(fixed), where fixed.Get() gives the same formula with some of its options as constants.
  template <class Loop>
  static void WithConstants(const OverlapFormula& formula, const Loop& loop) {
    if (formula.layout.corners && formula.layout.volume) return loop(Fixed<true, true>{formula});
    if (formula.layout.corners) return loop(Fixed<true, false>{formula});
    if (formula.layout.volume) return loop(Fixed<false, true>{formula});
    loop(Fixed<false, false>{formula});
  }

  template <bool kCorners, bool kVolume>
  struct Fixed {
    CANNERY_INLINE OverlapFormula Get() const {
      OverlapFormula fixed = formula;
      fixed.layout.corners = kCorners;
      fixed.layout.volume = kVolume;
      return fixed;
    }

    OverlapFormula formula;
  };
};

}  // namespace cannery
