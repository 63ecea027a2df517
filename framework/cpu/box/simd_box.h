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
    if (shape.layout.upright) return loop(std::integral_constant<int, 4>());
    shape.layout.has_z ? loop(std::integral_constant<int, 7>()) : loop(std::integral_constant<int, 5>());
  }

  // The same shape, with whatever follows from its number of columns as constants.
  template <int kColumns>
  static CANNERY_INLINE BoxShape Fixed(BoxShape shape) {
    shape.layout.has_z = kColumns == 7;
    shape.layout.upright = kColumns == 4;
    shape.layout.corners = shape.layout.upright || shape.layout.corners;
    shape.layout.volume = shape.layout.has_z && shape.layout.volume;
    return shape;
  }
};

// Get() gives a formula of boxes with some of its options as constants.
template <class Formula, bool kCorners, bool kVolume>
struct FixedBoxFormula {
  CANNERY_INLINE Formula Get() const {
    Formula fixed = formula;
    fixed.layout.corners = kCorners;
    fixed.layout.volume = kVolume;
    return fixed;
  }

  Formula formula;
};

template <class Formula, bool kCorners, bool kVolume, int kColumns>
constexpr bool kMayHaveColumns<FixedBoxFormula<Formula, kCorners, kVolume>, kColumns> =
    kColumns == 7 || (!kVolume && (kCorners || kColumns == 5));

template <>
struct SimdFormula<OverlapFormula> {
  // Calls loop(fixed), where fixed.Get() gives the same formula with some of its options as constants.
  template <class Formula, class Loop>
  static void WithConstants(const Formula& formula, const Loop& loop) {
    const BoxLayout& layout = formula.layout;
    if (layout.corners && layout.volume) return loop(FixedBoxFormula<Formula, true, true>{formula});
    if (layout.corners) return loop(FixedBoxFormula<Formula, true, false>{formula});
    if (layout.volume) return loop(FixedBoxFormula<Formula, false, true>{formula});
    loop(FixedBoxFormula<Formula, false, false>{formula});
  }
};

}  // namespace cannery
