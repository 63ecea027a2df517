// Whether a box holds a point. docs/points.md says how exact the answer is.
#pragma once

#include "box_prepare.h"

namespace cannery {

template <class Value>
struct Point {
  Xy<Value> at;
  Value z;  // Only for volumes.
};

// Turns a prepared box into a container: a box in the points' own units, whose footprint is wider by the
// margin. The half sides of a box that is not finite become NaN, so that it holds nothing. If ZIsBottom, the
// field half_height becomes the whole height. FootprintBounds encloses all the points that a container holds.
template <class Lanes>
__aicore__ inline void MakeContainer(Lanes v, Box<typename Lanes::Value>& box, const BoxLayout& layout,
                                     typename Lanes::Scalar margin) {
  using Scalar = typename Lanes::Scalar;
  XyLanes<Lanes> xy(v);
  xy.Muls(box.centre, box.centre, 1 / kBoxScale);
  if (layout.corners) xy.Muls(box.residue, box.residue, 1 / kBoxScale);
  // The sides grow by the most that rounding can move a point outward, so that a point on a face is inside.
  xy.Muls(box.half, box.half, (layout.corners ? 1 + 4 * kRoundoff<Scalar> : 1) / kBoxScale);
  xy.Adds(box.half, box.half, margin);
  // The slack is a share of both half sides. It is 8 roundings, and falls to 0 with the angle.
  auto share = v.Even(), slack = v.Even();
  v.Abs(share, box.heading.y);
  v.Muls(share, share, 16.0f);  // An upright box needs no slack, because nothing is turned.
  v.Mins(share, share, 8 * kRoundoff<Scalar>);
  v.Mul(slack, share, box.half.x);
  v.Mul(share, share, box.half.y);
  v.Add(slack, slack, share);
  v.Axpy(slack, box.size, 0.0f);  // This gives NaN for a box that is not finite.
  xy.Add(box.half, box.half, Splat(slack));
  if (!layout.volume) return;
  v.Muls(box.z, box.z, 1 / kBoxScale);
  v.Muls(box.half_height, box.half_height, (ZIsBottom(layout) ? 2 : 1) / kBoxScale);
}

// Sets `inside` where the container holds the point, and overwrites `within`. Beyond the usual verbs, the
// lanes have And for masks, and their LessEqual takes fields. A comparison with NaN is false, so a point that
// is not finite lies in nothing.
template <class Lanes, class PointField, class BoxField>
__aicore__ inline void PointInBox(Lanes v, typename Lanes::Mask& inside, typename Lanes::Mask& within,
                                  const Point<PointField>& point, const Box<BoxField>& box,
                                  const BoxLayout& layout) {
  XyLanes<Lanes> xy(v);
  auto offset = xy.Even(), spare = xy.Odd();
  // Subtracting the centre first makes the distance from the origin irrelevant.
  xy.Sub(offset, point.at, box.centre);
  if (layout.corners) xy.Sub(offset, offset, box.residue);
  // This is Unrotate in place, which leaves room for longer tiles.
  xy.Mul(spare, Swapped(offset), Splat(box.heading.y));
  xy.Mul(offset, offset, Splat(box.heading.x));
  v.Add(offset.x, offset.x, spare.x);
  v.Also().Sub(offset.y, offset.y, spare.y);
  xy.Abs(offset, offset);
  v.LessEqual(inside, offset.x, box.half.x);
  v.LessEqual(within, offset.y, box.half.y);
  v.And(inside, within);
  if (!layout.volume) return;

  auto& rise = offset.x;
  v.Sub(rise, point.z, box.z);
  if (ZIsBottom(layout)) {
    v.LessEqual(within, box.z, point.z);
    v.And(inside, within);
  } else {
    v.Abs(rise, rise);
  }
  v.LessEqual(within, rise, box.half_height);
  v.And(inside, within);
}

}  // namespace cannery
