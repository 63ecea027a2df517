// Moves between records in memory and lanes.
#pragma once

#include <utility>

#include "simd.h"

namespace cannery::simd {

// Picks lanes of a, numbered from 0, and of b, numbered after a's.
template <class T, int... kPicks>
CANNERY_INLINE Vector<T> Shuffle(Vector<T> a, Vector<T> b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, kPicks...);
#else
  return __builtin_shuffle(a, b, typename SimdLanes<T>::Integers{kPicks...});
#endif
}

// Splits kLanes<T> consecutive records of kWidth values into one register per column. If the width is odd, a
// column's values all lie in different lanes: blends collect them, and one permutation puts them in order.
template <class T, int kWidth, bool kIsPowerOfTwo = (kWidth > 1 && (kWidth & (kWidth - 1)) == 0)>
class Columns {
  static_assert(kWidth % 2 == 1);
  static constexpr int kCount = kLanes<T>;
  using EachLane = std::make_integer_sequence<int, kCount>;

 public:
  static CANNERY_INLINE void Load(Vector<T>* columns, const T* records) {
    LoadEach(columns, records, std::make_integer_sequence<int, kWidth>());
  }

  static CANNERY_INLINE void Store(T* records, const Vector<T>* columns) {
    StoreEach(records, columns, std::make_integer_sequence<int, kWidth>());
  }

 private:
  template <int... kEach>
  static CANNERY_INLINE void StoreEach(T* records, const Vector<T>* columns,
                                       std::integer_sequence<int, kEach...>) {
    const Vector<T> placed[] = {InPlace<kEach>(columns[kEach], EachLane())...};
    (SimdLanes<T>::Store(records + kEach * kCount, Merge<kEach, kWidth - 1>(placed, EachLane())), ...);
  }

  // The record whose value in `column` lies in `lane` of some part.
  static constexpr int RecordAt(int column, int lane) {
    int record = 0;
    while ((record * kWidth + column) % kCount != lane) ++record;
    return record;
  }

  template <int kColumn, int... kLane>
  static CANNERY_INLINE Vector<T> InPlace(Vector<T> column, std::integer_sequence<int, kLane...>) {
    return Shuffle<T, RecordAt(kColumn, kLane)...>(column, column);
  }

  template <int kPart, int kColumn, int... kLane>
  static CANNERY_INLINE Vector<T> Merge(const Vector<T>* placed, std::integer_sequence<int, kLane...> lanes) {
    if constexpr (kColumn == 0) {
      return placed[0];
    } else {
      return Shuffle<T, ((kPart * kCount + kLane) % kWidth == kColumn ? kCount + kLane : kLane)...>(
          Merge<kPart, kColumn - 1>(placed, lanes), placed[kColumn]);
    }
  }

  template <int... kEach>
  static CANNERY_INLINE void LoadEach(Vector<T>* columns, const T* records,
                                      std::integer_sequence<int, kEach...>) {
    const Vector<T> parts[] = {SimdLanes<T>::Load(records + kEach * kCount)...};
    ((columns[kEach] = InOrder<kEach>(Collect<kEach, kWidth - 1>(parts, EachLane()), EachLane())), ...);
  }

  template <int kColumn, int kPart, int... kLane>
  static CANNERY_INLINE Vector<T> Collect(const Vector<T>* parts,
                                          std::integer_sequence<int, kLane...> lanes) {
    if constexpr (kPart == 0) {
      return parts[0];
    } else {
      return Shuffle<T, ((kPart * kCount + kLane) % kWidth == kColumn ? kCount + kLane : kLane)...>(
          Collect<kColumn, kPart - 1>(parts, lanes), parts[kPart]);
    }
  }

  template <int kColumn, int... kLane>
  static CANNERY_INLINE Vector<T> InOrder(Vector<T> collected, std::integer_sequence<int, kLane...>) {
    return Shuffle<T, (kLane * kWidth + kColumn) % kCount...>(collected, collected);
  }
};

// If the width is a power of two, each round puts the values at even places before those at odd places.
template <class T, int kWidth>
class Columns<T, kWidth, true> {
  static constexpr int kCount = kLanes<T>, kHalf = kWidth / 2;
  using EachLane = std::make_integer_sequence<int, kCount>;

 public:
  static CANNERY_INLINE void Load(Vector<T>* columns, const T* records) {
    Vector<T> parts[kWidth];
#pragma GCC unroll 8
    for (int part = 0; part < kWidth; ++part) columns[part] = SimdLanes<T>::Load(records + part * kCount);
#pragma GCC unroll 3
    for (int done = 1; done < kWidth; done *= 2) {
#pragma GCC unroll 8
      for (int part = 0; part < kWidth; ++part) parts[part] = columns[part];
#pragma GCC unroll 4
      for (int k = 0; k < kHalf; ++k) {
        columns[k] = EveryOther<0>(parts[2 * k], parts[2 * k + 1], EachLane());
        columns[kHalf + k] = EveryOther<1>(parts[2 * k], parts[2 * k + 1], EachLane());
      }
    }
  }

  static CANNERY_INLINE void Store(T* records, const Vector<T>* columns) {
    Vector<T> parts[kWidth], merged[kWidth];
#pragma GCC unroll 8
    for (int part = 0; part < kWidth; ++part) merged[part] = columns[part];
#pragma GCC unroll 3
    for (int done = 1; done < kWidth; done *= 2) {
#pragma GCC unroll 8
      for (int part = 0; part < kWidth; ++part) parts[part] = merged[part];
#pragma GCC unroll 4
      for (int k = 0; k < kHalf; ++k) {
        merged[2 * k] = Interleave<0>(parts[k], parts[kHalf + k], EachLane());
        merged[2 * k + 1] = Interleave<kCount / 2>(parts[k], parts[kHalf + k], EachLane());
      }
    }
#pragma GCC unroll 8
    for (int part = 0; part < kWidth; ++part) SimdLanes<T>::Store(records + part * kCount, merged[part]);
  }

 private:
  template <int kFirst, int... kLane>
  static CANNERY_INLINE Vector<T> EveryOther(Vector<T> a, Vector<T> b, std::integer_sequence<int, kLane...>) {
    return Shuffle<T, (kFirst + 2 * kLane)...>(a, b);
  }

  template <int kFirst, int... kLane>
  static CANNERY_INLINE Vector<T> Interleave(Vector<T> a, Vector<T> b, std::integer_sequence<int, kLane...>) {
    return Shuffle<T, (kFirst + kLane / 2 + kLane % 2 * kCount)...>(a, b);
  }
};

// Lane i is base[offsets[i]].
template <class T>
CANNERY_INLINE Vector<T> Gather(const T* base, Vector<int32_t, kLanes<T>> offsets) {
#if defined(__AVX512F__)
  if constexpr (std::is_same_v<T, float>)
    return _mm512_i32gather_ps(reinterpret_cast<__m512i>(offsets), base, 4);
#endif
  Vector<T> gathered = {};
  for (int lane = 0; lane < kLanes<T>; ++lane) gathered[lane] = base[offsets[lane]];
  return gathered;
}

// Combines all lanes by halving; `combine` takes and returns registers.
template <class T, int kDistance = kLanes<T> / 2, class Combine, int... kLane>
CANNERY_INLINE T Reduce(Vector<T> value, const Combine& combine, std::integer_sequence<int, kLane...> lanes) {
  value = combine(value, Shuffle<T, (kLane ^ kDistance)...>(value, value));
  if constexpr (kDistance == 1) {
    return value[0];
  } else {
    return Reduce<T, kDistance / 2>(value, combine, lanes);
  }
}

template <class T>
CANNERY_INLINE T SumOfLanes(Vector<T> value) {
  const auto add = [](Vector<T> a, Vector<T> b) { return a + b; };
  return Reduce<T>(value, add, std::make_integer_sequence<int, kLanes<T>>());
}

template <class T>
CANNERY_INLINE T SmallestLane(Vector<T> value) {
  const auto smaller = [](Vector<T> a, Vector<T> b) { return a < b ? a : b; };
  return Reduce<T>(value, smaller, std::make_integer_sequence<int, kLanes<T>>());
}

template <class T>
CANNERY_INLINE T LargestLane(Vector<T> value) {
  const auto larger = [](Vector<T> a, Vector<T> b) { return a > b ? a : b; };
  return Reduce<T>(value, larger, std::make_integer_sequence<int, kLanes<T>>());
}

}  // namespace cannery::simd
