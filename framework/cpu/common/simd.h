// The verbs of the formulas, on SIMD registers. op_kernel/common/tile.h has the same verbs on tiles in UB.
// Include this header before any formula.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "simd_target.h"

// A formula becomes part of its caller's loop, so that its temporaries stay in registers.
#define __aicore__ CANNERY_ALWAYS_INLINE

namespace cannery {

// T is float or double. Values also take the compiler's operators, and masks take & and |.
// Min, Max and the Relu verbs promise nothing for NaN.
template <class T>
class SimdLanes {
  using Target = simd::Target<T>;

 public:
  using Scalar = T;
  using Value = simd::Vector<T>;
  using Mask = typename Target::Mask;
  using Integer = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  using Integers = simd::Vector<Integer>;
  static constexpr int kCount = simd::kLanes<T>;
  static constexpr bool kFusesMulAdd = simd::kFusesMulAdd;

  // Subtracting +0 changes no value, not even -0.
  static CANNERY_INLINE Value Broadcast(T s) { return s - Value{}; }

  // Memory needs no alignment.
  static CANNERY_INLINE Value Load(const T* source) {
    Value value;
    std::memcpy(&value, source, sizeof value);
    return value;
  }
  static CANNERY_INLINE void Store(T* target, Value value) { std::memcpy(target, &value, sizeof value); }

  // These touch only `count` elements, at most kCount. The other lanes load as 0.
  static CANNERY_INLINE Value Load(const T* source, int64_t count) {
    if (count == kCount) return Load(source);
    T padded[kCount] = {};
    std::memcpy(padded, source, count * sizeof(T));
    return Load(padded);
  }
  static CANNERY_INLINE void Store(T* target, Value value, int64_t count) {
    if (count == kCount) return Store(target, value);
    T padded[kCount];
    Store(padded, value);
    std::memcpy(target, padded, count * sizeof(T));
  }

  // Bit i is set where lane i is.
  static CANNERY_INLINE uint32_t Bits(Mask m) { return Target::Bits(m); }

  // Registers need no waits.
  static CANNERY_INLINE SimdLanes Also() { return {}; }

  // Registers have no banks.
  static CANNERY_INLINE Value Even() { return Value{}; }
  static CANNERY_INLINE Value Odd() { return Value{}; }
  static CANNERY_INLINE Mask NewMask() { return Mask{}; }

  static CANNERY_INLINE void Fill(Value& d, T s) { d = Broadcast(s); }
  static CANNERY_INLINE void Copy(Value& d, Value a) { d = a; }
  static CANNERY_INLINE void Sqrt(Value& d, Value a) { d = Target::Sqrt(a); }
  static CANNERY_INLINE void Abs(Value& d, Value a) {
    d = reinterpret_cast<Value>(reinterpret_cast<Integers>(a) & ~reinterpret_cast<Integers>(-Value{}));
  }

  static CANNERY_INLINE void Add(Value& d, Value a, Value b) { d = a + b; }
  static CANNERY_INLINE void Sub(Value& d, Value a, Value b) { d = a - b; }
  static CANNERY_INLINE void Mul(Value& d, Value a, Value b) { d = a * b; }
  static CANNERY_INLINE void Div(Value& d, Value a, Value b) { d = a / b; }
  static CANNERY_INLINE void Min(Value& d, Value a, Value b) { d = Target::Min(a, b); }
  static CANNERY_INLINE void Max(Value& d, Value a, Value b) { d = Target::Max(a, b); }
  static CANNERY_INLINE void AddRelu(Value& d, Value a, Value b) { Maxs(d, a + b, 0); }
  static CANNERY_INLINE void SubRelu(Value& d, Value a, Value b) { Maxs(d, a - b, 0); }

  static CANNERY_INLINE void Adds(Value& d, Value a, T s) { d = a + s; }
  static CANNERY_INLINE void Muls(Value& d, Value a, T s) { d = a * s; }
  static CANNERY_INLINE void Mins(Value& d, Value a, T s) { Min(d, a, Broadcast(s)); }
  static CANNERY_INLINE void Maxs(Value& d, Value a, T s) { Max(d, a, Broadcast(s)); }

  // d += a * s, d = a * b + c and d = a * b - c; each rounds once if kFusesMulAdd.
  static CANNERY_INLINE void Axpy(Value& d, Value a, T s) { MulAdd(d, a, Broadcast(s), d); }
  static CANNERY_INLINE void MulAdd(Value& d, Value a, Value b, Value c) { d = Target::MulAdd(a, b, c); }
  static CANNERY_INLINE void MulSub(Value& d, Value a, Value b, Value c) { MulAdd(d, a, b, -c); }

  // All comparisons are false for NaN.
  static CANNERY_INLINE void Less(Mask& m, Value a, Value b) { m = Target::Less(a, b); }
  static CANNERY_INLINE void LessEqual(Mask& m, Value a, Value b) { m = Target::LessEqual(a, b); }
  static CANNERY_INLINE void Equal(Mask& m, Value a, Value b) { m = Target::Equal(a, b); }
  static CANNERY_INLINE void LessThan(Mask& m, Value a, T s) { Less(m, a, Broadcast(s)); }
  static CANNERY_INLINE void GreaterThan(Mask& m, Value a, T s) { Less(m, Broadcast(s), a); }
  static CANNERY_INLINE void EqualTo(Mask& m, Value a, T s) { Equal(m, a, Broadcast(s)); }

  // False only if no lane is.
  static CANNERY_INLINE bool MayBeAtMost(Value a, T s) {
    return Bits(Target::LessEqual(a, Broadcast(s))) != 0;
  }

  // d = m ? a : b
  static CANNERY_INLINE void Select(Value& d, Mask m, Value a, Value b) { d = Target::Select(m, a, b); }

  // d = m ? 0 : d for each of several values.
  template <class... Values>
  static CANNERY_INLINE void Clear(Mask m, Values&... d) {
    (Select(d, m, Value{}, d), ...);
  }
};

// Calls work(first, lanes) for each kLanes of `count` values. `lanes` is a constant in all but the last call.
template <int64_t kLanes, class Work>
CANNERY_INLINE void ForEachRegister(int64_t count, const Work& work) {
  int64_t first = 0;
  for (; first + kLanes <= count; first += kLanes) work(first, std::integral_constant<int64_t, kLanes>());
  if (first < count) work(first, count - first);
}

}  // namespace cannery
