// A second kind of shape, and a formula that pairs it with boxes.
#pragma once

#include "boxes/pairs_tiling.h"
#include "formulas/box_shape.h"

namespace cannery {

template <class Value>
struct TestPoint {
  Xy<Value> at;
};

// Its columns are x, y and one that is ignored.
struct TestPointShape {
  template <class Value>
  using Prepared = TestPoint<Value>;

  static constexpr uint32_t kMaxColumns = 3;
  static constexpr uint32_t kMaxFields = 2;

  __aicore__ inline bool Reads(uint32_t column) const { return column < 2; }

  template <class Field>
  __aicore__ inline TestPoint<Field> View(const Field* fields) const {
    return {{fields[0], fields[1]}};
  }

  template <class Lanes, class Value>
  __aicore__ inline void Prepare(Lanes v, TestPoint<Value>& point, const Value* columns) const {
    XyLanes<Lanes>(v).Muls(point.at, {columns[0], columns[1]}, kBoxScale);
  }

  template <class Lanes, class Value>
  __aicore__ inline void Bounds(Lanes v, Xy<Value>& low, Xy<Value>& high,
                                const TestPoint<Value>& point) const {
    XyLanes<Lanes>(v).Muls(low, point.at, 1.0f);
    XyLanes<Lanes>(v).Muls(high, point.at, 1.0f);
  }
};

// How far a point is inside a box, from its nearest side. With `clamped` it is 0 outside, and else negative.
struct DepthFormula {
  using ShapeA = TestPointShape;
  using ShapeB = BoxShape;

  __aicore__ inline bool IsZeroApart() const { return clamped; }
  __aicore__ inline ShapeA a_shape() const { return {}; }
  __aicore__ inline ShapeB b_shape() const { return {layout}; }

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, typename Lanes::Value& out, const TestPoint<Field>& point,
                                    const Box<Field>& box) const {
    XyLanes<Lanes> xy(v);
    auto offset = xy.Even(), apart = xy.Odd(), spare = xy.Odd();
    xy.Sub(apart, point.at, box.centre);
    xy.Unrotate(offset, apart, box.heading, spare);
    xy.Abs(offset, offset);
    xy.Sub(offset, box.half, offset);
    v.Min(out, offset.x, offset.y);
    v.Muls(out, out, 1 / kBoxScale);
    if (clamped) v.Maxs(out, out, 0.0f);
  }

  BoxLayout layout;
  bool clamped;
};

struct DepthTiling {
  DepthFormula formula;
  PairsTiling pairs;
  BlockCuts cuts;
};

}  // namespace cannery
