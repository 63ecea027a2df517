// The work done once per quadrilateral: from its eight columns to what quad_overlap.h needs.
#pragma once

#include "box_prepare.h"

namespace cannery {

// Lengths are multiplied by kBoxScale, as those of boxes are.
template <class Value>
struct Quad {
  Xy<Value> corners[4];  // In order. The diagonal from the first to the third lies inside.
  Xy<Value> axis;        // That diagonal, divided by its squared length.
  Value size;            // The area. NaN marks a quadrilateral that is not finite.
};

// d = |p x q|. The products are not fused with their difference, so that parallel vectors give exactly 0.
template <class Lanes>
__aicore__ inline void AbsCross(Lanes v, typename Lanes::Value& d, const Xy<typename Lanes::Value>& p,
                                const Xy<typename Lanes::Value>& q) {
  XyLanes<Lanes> xy(v);
  auto products = xy.Even();
  xy.Mul(products, p, Swapped(q));
  v.Sub(d, products.x, products.y);
  v.Abs(d, d);
}

// Sets `size`, and marks the lanes where the second and the fourth corner lie on one side of the diagonal
// between the other two. That diagonal is then outside.
template <class Lanes>
__aicore__ inline void MeasureDiagonals(Lanes v, typename Lanes::Value& size, typename Lanes::Mask& outside,
                                        const Xy<typename Lanes::Value>* corners) {
  XyLanes<Lanes> xy(v);
  auto first = xy.Even(), second = xy.Odd(), both_sides = xy.Odd();
  xy.Sub(second, corners[1], corners[0]);
  xy.Also().Sub(both_sides, corners[3], corners[0]);
  xy.Also().Sub(first, corners[2], corners[0]);
  xy.Add(both_sides, both_sides, second);
  xy.Sub(second, corners[3], corners[1]);

  // These are the difference and the sum of the two corners' signed distances from the diagonal.
  auto &difference = size, &sum = both_sides.x;
  AbsCross(v, difference, first, second);
  AbsCross(v, sum, first, both_sides);
  v.Less(outside, difference, sum);

  auto& squares = first;
  xy.Mul(first, first, first);
  xy.Also().Mul(second, second, second);
  v.Also().Muls(size, difference, kBoxScale * kBoxScale / 2);
  xy.Add(squares, first, second);
  v.Add(squares.x, squares.x, squares.y);
  v.Axpy(size, squares.x, 0.0f);  // Zero times a value is zero, or NaN if the value is not finite.
}

// `columns` are x and y of each of the four corners.
template <class Lanes>
__aicore__ inline void PrepareQuad(Lanes v, Quad<typename Lanes::Value>& quad,
                                   const typename Lanes::Value* columns) {
  XyLanes<Lanes> xy(v);
  const Xy<typename Lanes::Value> given[] = {
      {columns[0], columns[1]}, {columns[2], columns[3]}, {columns[4], columns[5]}, {columns[6], columns[7]}};
  auto starts_later = v.NewMask();
  MeasureDiagonals(v, quad.size, starts_later, given);
  for (uint32_t k = 0; k < 4; ++k) {
    v.Select(quad.corners[k].x, starts_later, given[(k + 1) % 4].x, given[k].x);
    v.Select(quad.corners[k].y, starts_later, given[(k + 1) % 4].y, given[k].y);
    xy.Muls(quad.corners[k], quad.corners[k], kBoxScale);
  }
  auto squares = xy.Even();
  auto& squared_length = squares.x;
  xy.Sub(quad.axis, quad.corners[2], quad.corners[0]);
  xy.Mul(squares, quad.axis, quad.axis);
  v.Add(squared_length, squares.x, squares.y);
  v.Maxs(squared_length, squared_length, kSmallestNormal<typename Lanes::Scalar>);
  xy.Div(quad.axis, quad.axis, Splat(squared_length));
}

// As BoxBounds: where one quadrilateral's low is above the other's high, their QuadOverlap is +0.
template <class Lanes>
__aicore__ inline void QuadBounds(Lanes v, Xy<typename Lanes::Value>& low, Xy<typename Lanes::Value>& high,
                                  const Quad<typename Lanes::Value>& quad) {
  XyLanes<Lanes> xy(v);
  auto sides = xy.Even();
  xy.Min(low, quad.corners[0], quad.corners[1]);
  xy.Also().Max(high, quad.corners[0], quad.corners[1]);
  for (uint32_t k = 2; k < 4; ++k) {
    xy.Min(low, low, quad.corners[k]);
    xy.Also().Max(high, high, quad.corners[k]);
  }
  auto& both_sides = sides.x;
  xy.Sub(sides, high, low);
  v.Add(both_sides, sides.x, sides.y);
  xy.Axpy(low, Splat(both_sides), -kBoundsMargin);
  xy.Also().Axpy(high, Splat(both_sides), kBoundsMargin);
  BoundBySize(v, low, high, quad.size, sides);
}

}  // namespace cannery
