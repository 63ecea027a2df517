// The work done once per box: from the columns of any format to what box_overlap.h needs.
#pragma once

#include "box_layout.h"
#include "float_range.h"
#include "heading.h"

namespace cannery {

// Prepared lengths are multiplied by this, so that no sum of lengths of finite boxes overflows.
constexpr float kBoxScale = 0.25f;

// The sine and cosine of the angle between two boxes count as at least this.
template <class Scalar>
constexpr Scalar kMinSlant = kRoundoff<Scalar> / 4096;

template <class Value>
struct Box {
  Xy<Value> centre;
  Xy<Value> residue;  // Corner formats only: what rounding took from the centre.
  Xy<Value> half;     // Half the sides along and across the heading.
  Xy<Value> heading;  // Cosine and sine. Quarter turns are taken out by swapping the sides.
  Value size;         // Area or volume. NaN marks a box that is not finite, whose other fields mean nothing.
  Value z;            // Volumes only, as is the next: the centre, or the bottom if ZIsBottom.
  Value half_height;
};

__aicore__ inline bool ZIsBottom(const BoxLayout& layout) { return layout.corners || layout.bottom; }

// From prepared units to the caller's, for an area or a volume.
__aicore__ inline float SizeUnit(bool volume) {
  return 1 / (kBoxScale * kBoxScale * (volume ? kBoxScale : 1.0f));
}

// The centre, and the signed half sides before any swap. Takes 2 even and 2 odd temporaries.
template <class Lanes>
__aicore__ inline void PrepareFootprint(Lanes v, Box<typename Lanes::Value>& box,
                                        Xy<typename Lanes::Value>& half, const typename Lanes::Value* columns,
                                        const BoxLayout& layout) {
  using Pair = Xy<typename Lanes::Value>;
  XyLanes<Lanes> xy(v);
  const Pair first{columns[0], columns[1]};
  const Pair second = layout.has_z ? Pair{columns[3], columns[4]} : Pair{columns[2], columns[3]};
  if (!layout.corners) {
    xy.Muls(box.centre, first, kBoxScale);
    xy.Muls(half, second, kBoxScale / 2);
    return;
  }
  Pair low = xy.Even(), high = xy.Odd();
  Pair& kept = box.residue;
  xy.Muls(low, first, kBoxScale / 2);
  xy.Muls(high, second, kBoxScale / 2);
  xy.Sub(half, high, low);
  xy.Add(box.centre, low, high);
  // Knuth's two-sum: what the sum kept of each term tells what it lost.
  xy.Sub(kept, box.centre, low);
  xy.Sub(high, high, kept);
  xy.Sub(kept, box.centre, kept);
  xy.Sub(low, low, kept);
  xy.Add(box.residue, low, high);
}

template <class Lanes>
__aicore__ inline void PrepareHeight(Lanes v, Box<typename Lanes::Value>& box,
                                     const typename Lanes::Value* columns, const BoxLayout& layout) {
  v.Muls(box.half_height, columns[5], kBoxScale / 2);
  if (layout.corners) {
    v.Min(box.z, columns[2], columns[5]);
    v.Axpy(box.half_height, columns[2], -kBoxScale / 2);
  }
  v.Muls(box.z, layout.corners ? box.z : columns[2], kBoxScale);
  v.Abs(box.half_height, box.half_height);
}

// Sets box.size from the other fields. Takes 1 even and 2 odd temporaries.
template <class Lanes>
__aicore__ inline void PrepareSize(Lanes v, Box<typename Lanes::Value>& box,
                                   const typename Lanes::Value& angle, bool volume) {
  using Scalar = typename Lanes::Scalar;
  constexpr Scalar kHuge = kPowerOfTwo<Scalar, kLargestExponent<Scalar> - 2>;
  auto position = v.Even(), area = v.Odd(), quarter = v.Odd();
  v.Add(position, box.centre.x, box.centre.y);
  v.Mul(quarter, box.half.x, box.half.y);
  v.Muls(area, quarter, 4 / (kBoxScale * kBoxScale));  // Unscaled, to see whether it overflows.
  v.Muls(box.size, quarter, volume ? 8.0f : 4.0f);
  if (volume) {
    v.Add(position, position, box.z);
    v.Add(position, position, box.half_height);
    v.Mul(box.size, box.size, box.half_height);
    v.Mins(box.size, box.size, kHuge);  // Two volumes must have a finite sum.
  }
  // Zero times a value is zero, or NaN if the value is not finite.
  v.Axpy(box.size, position, 0.0f);
  v.Axpy(box.size, area, 0.0f);
  v.Axpy(box.size, angle, 0.0f);
}

// `columns` are the 5 or 7 values of a box. Fields that the layout does not use are left alone.
template <class Lanes>
__aicore__ inline void PrepareBox(Lanes v, Box<typename Lanes::Value>& box,
                                  const typename Lanes::Value* columns, const BoxLayout& layout) {
  using Scalar = typename Lanes::Scalar;
  constexpr Scalar kAbsorber = kSmallestNormal<Scalar> / kMinSlant<Scalar> / kRoundoff<Scalar>;
  XyLanes<Lanes> xy(v);
  const auto& angle = columns[layout.has_z ? 6 : 4];
  Xy<typename Lanes::Value> half{v.Even(), v.Odd()};
  auto upright = v.NewMask();
  PrepareFootprint(v, box, half, columns, layout);
  xy.Abs(half, half);
  // Rounds to 0 a side so short (1e-26 in float) that its product with a slant would underflow.
  xy.Adds(half, half, kAbsorber);
  xy.Adds(half, half, -kAbsorber);
  if (layout.volume) PrepareHeight(v, box, columns, layout);
  Heading(v, box.heading, upright, angle, layout.degrees, !layout.clockwise);
  v.Select(box.half.x, upright, half.x, half.y);
  v.Select(box.half.y, upright, half.y, half.x);
  PrepareSize(v, box, angle, layout.volume);
}

// An upright rectangle a little larger than the footprint. Where one box's low is above the other's high,
// their BoxOverlap is +0. A box that is not finite gets the whole plane.
template <class Lanes>
__aicore__ inline void BoxBounds(Lanes v, Xy<typename Lanes::Value>& low, Xy<typename Lanes::Value>& high,
                                 const Box<typename Lanes::Value>& box, const BoxLayout& layout) {
  using Scalar = typename Lanes::Scalar;
  constexpr Scalar kMargin = 0x1p-12f;  // Of the sides; far more than BoxOverlap's rounding.
  XyLanes<Lanes> xy(v);
  auto slant = xy.Odd(), reach = xy.Odd(), spare = xy.Even();
  auto finite = v.NewMask();
  v.Equal(finite, box.size, box.size);
  xy.Abs(slant, box.heading);
  xy.Adds(slant, slant, kMargin);
  xy.Reach(reach, box.half, slant, spare);
  if (layout.corners) {
    xy.Abs(spare, box.residue);
    xy.Add(reach, reach, spare);
  }
  xy.Sub(low, box.centre, reach);
  xy.Add(high, box.centre, reach);
  v.Fill(spare.x, -kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
  v.Fill(spare.y, kPowerOfTwo<Scalar, kLargestExponent<Scalar>>);
  v.Select(low.x, finite, low.x, spare.x);
  v.Select(low.y, finite, low.y, spare.x);
  v.Select(high.x, finite, high.x, spare.y);
  v.Select(high.y, finite, high.y, spare.y);
}

}  // namespace cannery
