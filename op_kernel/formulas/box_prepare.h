// The work done once per box: from the columns of any format to what box_overlap.h needs.
#pragma once

#include "../common/float_range.h"
#include "box_layout.h"
#include "heading.h"

namespace cannery {

// Prepared lengths are multiplied by this, so that no sum of lengths of finite boxes overflows.
constexpr float kBoxScale = 0.25f;

// The sine and cosine of the angle between two boxes count as at least this.
template <class Scalar>
constexpr Scalar kMinSine = kRoundoff<Scalar> / 4096;

// Bounds are larger than their shape by this share of its sides, far more than any formula's rounding.
constexpr float kBoundsMargin = 0x1p-12f;

// The bounds of a finite shape lie strictly between -kPlaneEdge and kPlaneEdge.
template <class Scalar>
constexpr Scalar kPlaneEdge = kPowerOfTwo<Scalar, kLargestExponent<Scalar>>;

template <class Value>
struct Box {
  Xy<Value> centre;
  Xy<Value> residue;  // Corner formats only: what rounding took from the centre.
  Xy<Value> half;     // Half the sides along and across the heading.
  Xy<Value> heading;  // Cosine and sine. Quarter turns are taken out by swapping the sides.
  Value size;         // Area or volume. NaN marks a box that is not finite, whose other fields mean nothing.
  Value z;            // Only for volumes: the centre's z, or the bottom's if ZIsBottom.
  Value half_height;  // Only for volumes.
};

__aicore__ inline bool ZIsBottom(const BoxLayout& layout) { return layout.corners || layout.bottom; }

// From prepared units to the caller's, for an area or a volume.
__aicore__ inline float SizeUnit(bool volume) {
  return 1 / (kBoxScale * kBoxScale * (volume ? kBoxScale : 1.0f));
}

// Sets the centre, and gives the half sides with their signs and in the order of the columns.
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
    xy.Also().Muls(half, second, kBoxScale / 2);
    return;
  }
  Pair low = xy.Even(), high = xy.Odd();
  xy.Muls(low, first, kBoxScale / 2);
  xy.Also().Muls(high, second, kBoxScale / 2);
  xy.Sub(half, high, low);
  xy.Also().Add(box.centre, low, high);
  // Knuth's two-sum finds the rounding error of that sum exactly.
  Pair &high_kept = box.residue, &low_kept = box.residue, &high_lost = high, &low_lost = low;
  xy.Sub(high_kept, box.centre, low);
  xy.Sub(high_lost, high, high_kept);
  xy.Sub(low_kept, box.centre, high_kept);
  xy.Sub(low_lost, low, low_kept);
  xy.Add(box.residue, low_lost, high_lost);
}

template <class Lanes>
__aicore__ inline void PrepareHeight(Lanes v, Box<typename Lanes::Value>& box,
                                     const typename Lanes::Value* columns, const BoxLayout& layout) {
  v.Muls(box.half_height, columns[5], kBoxScale / 2);
  if (layout.corners) {
    v.Also().Min(box.z, columns[2], columns[5]);
    v.Axpy(box.half_height, columns[2], -kBoxScale / 2);
  }
  v.Muls(box.z, layout.corners ? box.z : columns[2], kBoxScale);
  v.Also().Abs(box.half_height, box.half_height);
}

// Sets box.size from the other fields.
template <class Lanes>
__aicore__ inline void PrepareSize(Lanes v, Box<typename Lanes::Value>& box,
                                   const typename Lanes::Value& angle, bool volume) {
  using Scalar = typename Lanes::Scalar;
  constexpr Scalar kHuge = kPowerOfTwo<Scalar, kLargestExponent<Scalar> - 2>;
  auto position = v.Even(), area = v.Odd(), quarter = v.Odd();
  v.Add(position, box.centre.x, box.centre.y);
  v.Also().Mul(quarter, box.half.x, box.half.y);
  v.Muls(area, quarter, 4 / (kBoxScale * kBoxScale));  // Unscaled, to see whether it overflows.
  v.Also().Muls(box.size, quarter, volume ? 8.0f : 4.0f);
  if (volume) {
    v.Also().Add(position, position, box.z);
    v.Add(position, position, box.half_height);
    v.Also().Mul(box.size, box.size, box.half_height);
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
  constexpr Scalar kAbsorber = kSmallestNormal<Scalar> / kMinSine<Scalar> / kRoundoff<Scalar>;
  XyLanes<Lanes> xy(v);
  const auto& angle = columns[layout.has_z ? 6 : 4];
  Xy<typename Lanes::Value> half{v.Even(), v.Odd()};
  auto even_quarters = v.NewMask();
  PrepareFootprint(v, box, half, columns, layout);
  xy.Abs(half, half);
  // A side below about 1e-26 in float becomes 0, because its product with kMinSine would underflow.
  xy.Adds(half, half, kAbsorber);
  xy.Adds(half, half, -kAbsorber);
  if (layout.volume) PrepareHeight(v, box, columns, layout);
  Heading(v, box.heading, even_quarters, angle, layout.degrees, !layout.clockwise);
  v.Select(box.half.x, even_quarters, half.x, half.y);
  v.Select(box.half.y, even_quarters, half.y, half.x);
  PrepareSize(v, box, angle, layout.volume);
}

// Gives a shape whose size is NaN the whole plane for its bounds. One of size 0 gets the plane turned inside
// out, which meets nothing but the whole plane. So padding of zeros is near no finite shape.
template <class Lanes>
__aicore__ inline void BoundBySize(Lanes v, Xy<typename Lanes::Value>& low, Xy<typename Lanes::Value>& high,
                                   const typename Lanes::Value& size, Xy<typename Lanes::Value>& spare) {
  using Scalar = typename Lanes::Scalar;
  auto &edge_low = spare.x, &edge_high = spare.y;
  auto mask = v.NewMask();
  auto &finite = mask, &ordinary = mask;
  v.Equal(finite, size, size);
  v.Also().Fill(edge_low, -kPlaneEdge<Scalar>);
  v.Also().Fill(edge_high, kPlaneEdge<Scalar>);
  v.Select(edge_low, finite, edge_high, edge_low);
  v.GreaterThan(ordinary, size, 0.0f);
  v.Also().Muls(edge_high, edge_low, -1.0f);
  v.Select(low.x, ordinary, low.x, edge_low);
  v.Select(low.y, ordinary, low.y, edge_low);
  v.Select(high.x, ordinary, high.x, edge_high);
  v.Select(high.y, ordinary, high.y, edge_high);
}

// An upright rectangle a little larger than the footprint. Takes 2 even and 4 odd temporaries.
template <class Lanes>
__aicore__ inline void FootprintBounds(Lanes v, Xy<typename Lanes::Value>& low,
                                       Xy<typename Lanes::Value>& high, const Box<typename Lanes::Value>& box,
                                       const BoxLayout& layout) {
  XyLanes<Lanes> xy(v);
  auto abs_rotation = xy.Odd(), extents = xy.Odd(), spare = xy.Even();
  xy.Abs(abs_rotation, box.heading);
  xy.Adds(abs_rotation, abs_rotation, kBoundsMargin);
  xy.HalfExtents(extents, box.half, abs_rotation, spare);
  if (layout.corners) {
    xy.Abs(spare, box.residue);
    xy.Add(extents, extents, spare);
  }
  xy.Sub(low, box.centre, extents);
  xy.Also().Add(high, box.centre, extents);
}

// Where one box's low is above the other's high, their BoxOverlap is +0.
template <class Lanes>
__aicore__ inline void BoxBounds(Lanes v, Xy<typename Lanes::Value>& low, Xy<typename Lanes::Value>& high,
                                 const Box<typename Lanes::Value>& box, const BoxLayout& layout) {
  FootprintBounds(v, low, high, box, layout);
  auto spare = XyLanes<Lanes>(v).Even();
  BoundBySize(v, low, high, box.size, spare);
}

}  // namespace cannery
