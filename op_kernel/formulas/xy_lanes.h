// Plane vectors over any lanes.
#pragma once

namespace cannery {

template <class Value>
struct Xy {
  Value x, y;
};

template <class Value>
__aicore__ inline Xy<Value> Swapped(const Xy<Value>& p) {
  return {p.y, p.x};
}

template <class Value>
__aicore__ inline Xy<Value> Splat(const Value& value) {
  return {value, value};
}

// Applies each verb to x and to y. The two must be independent, because on tiles y does not wait for x.
// `Held` is Lanes or a reference to it.
template <class Lanes, class Held = Lanes>
class XyVerbs {
 public:
  using Scalar = typename Lanes::Scalar;
  using Value = Xy<typename Lanes::Value>;

  __aicore__ inline explicit XyVerbs(Held v) : v_(v) {}

  __aicore__ inline void Abs(Value& d, const Value& a) {
    v_.Abs(d.x, a.x);
    v_.Also().Abs(d.y, a.y);
  }

#define CANNERY_XY_VERB(Verb)                                             \
  template <class A, class B>                                             \
  __aicore__ inline void Verb(Value& d, const Xy<A>& a, const Xy<B>& b) { \
    v_.Verb(d.x, a.x, b.x);                                               \
    v_.Also().Verb(d.y, a.y, b.y);                                        \
  }
  CANNERY_XY_VERB(Add)
  CANNERY_XY_VERB(Sub)
  CANNERY_XY_VERB(Mul)
  CANNERY_XY_VERB(Div)
  CANNERY_XY_VERB(Min)
  CANNERY_XY_VERB(Max)
  CANNERY_XY_VERB(AddRelu)
  CANNERY_XY_VERB(SubRelu)
#undef CANNERY_XY_VERB

#define CANNERY_XY_SCALAR_VERB(Verb)                                \
  __aicore__ inline void Verb(Value& d, const Value& a, Scalar s) { \
    v_.Verb(d.x, a.x, s);                                           \
    v_.Also().Verb(d.y, a.y, s);                                    \
  }
  CANNERY_XY_SCALAR_VERB(Adds)
  CANNERY_XY_SCALAR_VERB(Muls)
  CANNERY_XY_SCALAR_VERB(Mins)
  CANNERY_XY_SCALAR_VERB(Maxs)
  CANNERY_XY_SCALAR_VERB(Axpy)
#undef CANNERY_XY_SCALAR_VERB

 protected:
  Held v_;
};

// The verbs, with temporaries and with the operations of several steps.
template <class Lanes>
class XyLanes : public XyVerbs<Lanes, Lanes&> {
  using Verbs = XyVerbs<Lanes, Lanes&>;
  using Verbs::v_;

 public:
  using typename Verbs::Value;
  using Verbs::Add;
  using Verbs::Mul;

  __aicore__ inline explicit XyLanes(Lanes& v) : Verbs(v) {}

  __aicore__ inline Value Even() { return {v_.Even(), v_.Even()}; }
  __aicore__ inline Value Odd() { return {v_.Odd(), v_.Odd()}; }

  // The verbs without the wait for earlier ones.
  __aicore__ inline auto Also() { return XyVerbs<decltype(v_.Also())>(v_.Also()); }

  // d = a * b + c, where d is not c.
  template <class A, class B>
  __aicore__ inline void MulAdd(Value& d, const Xy<A>& a, const Xy<B>& b, const Value& c) {
    if constexpr (Lanes::kFusesMulAdd) {
      v_.MulAdd(d.x, a.x, b.x, c.x);
      v_.MulAdd(d.y, a.y, b.y, c.y);
    } else {
      Mul(d, a, b);
      Add(d, d, c);
    }
  }

  // d = a * b - c, where d is not c.
  __aicore__ inline void MulSub(Value& d, const Value& a, const Value& b, const Value& c) {
    v_.MulSub(d.x, a.x, b.x, c.x);
    v_.MulSub(d.y, a.y, b.y, c.y);
  }

  // d = p as seen from axes that point along `heading` (cos, sin). d is not p.
  template <bool kFuse = Lanes::kFusesMulAdd, class A, class B>
  __aicore__ inline void Unrotate(Value& d, const Xy<A>& p, const Xy<B>& heading, Value& spare) {
    Mul(spare, Swapped(p), Splat(heading.y));
    if constexpr (kFuse) {
      v_.MulAdd(d.x, p.x, heading.x, spare.x);
      v_.MulSub(d.y, p.y, heading.x, spare.y);
    } else {
      Also().Mul(d, p, Splat(heading.x));
      v_.Add(d.x, d.x, spare.x);
      v_.Also().Sub(d.y, d.y, spare.y);
    }
  }

  // d = half the sides of the upright rectangle around a box that has the half sides `half` and is turned by
  // `abs_rotation`, which is (|cos|, |sin|). d is neither of them.
  template <class A>
  __aicore__ inline void HalfExtents(Value& d, const Xy<A>& half, const Value& abs_rotation, Value& spare) {
    Mul(spare, Swapped(half), Splat(abs_rotation.y));
    if constexpr (Lanes::kFusesMulAdd) {
      MulAdd(d, half, Splat(abs_rotation.x), spare);
    } else {
      Also().Mul(d, half, Splat(abs_rotation.x));
      Add(d, d, spare);
    }
  }
};

}  // namespace cannery
