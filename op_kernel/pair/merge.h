// Merges of two partial reductions on UB tiles of float, half, bfloat16, int32 or int16.
//
// v.count() is a whole number of repeats (64 lanes, or 128 of a 16-bit type). A destination may be one of its
// sources. NaN wins a max and a min. On a tie, or between two NaNs, `a` wins. A call takes at most one even
// and two odd temporaries; floats with 32-bit indices take a single odd one.
#pragma once

#include "../common/tile.h"
#include "../common/tile_types.h"
#include "kernel_operator.h"

namespace cannery {

enum class Extreme { kMax, kMin };

// Values, and where each was found. Indices are of any 16-bit, 32-bit or 64-bit type.
template <typename T, typename Index>
struct Indexed {
  Tile<T> values;
  Tile<Index> indices;
};

namespace pair_detail {

// The mask's tile has room for a second mask behind the first.
__aicore__ inline TileLanes::Mask SecondMask(const TileLanes& v, const TileLanes::Mask& first) {
  return first[v.count()];
}

template <typename T>
__aicore__ inline void MarkWinners(TileLanes v, Extreme extreme, const TileLanes::Mask& a_wins,
                                   const Tile<T>& a, const Tile<T>& b) {
  const bool largest = extreme == Extreme::kMax;
  const int32_t count = v.count();
  if constexpr (kIsBfloat16<T>) {
    const Tile<float> wide_a = Widen(v.Even(), a, count), wide_b = Widen(v.Odd(), b, count);
    MarkWinners(v, extreme, a_wins, wide_a, wide_b);
  } else if constexpr (std::is_integral<T>::value) {
    // Compare cannot order integers, and a cast to float rounds them. So this tests whether the winner minus
    // `a` is 0, which a cast preserves.
    using Float = FloatOfWidth<T>;
    const Tile<T> lead = As<T>(v.Odd());
    largest ? AscendC::Max(lead, a, b, count) : AscendC::Min(lead, a, b, count);
    AscendC::Sub(lead, lead, a, count);
    AscendC::Cast(As<Float>(lead), lead, kIntegerToFloat, count);
    AscendC::CompareScalar(a_wins, As<Float>(lead), static_cast<Float>(0.0f), AscendC::CMPMODE::EQ, count);
  } else {
    const Tile<uint16_t> a_is_nan = As<uint16_t>(SecondMask(v, a_wins));
    AscendC::Compare(As<uint8_t>(a_is_nan), a, a, AscendC::CMPMODE::EQ, count);  // NE is false for NaN.
    AscendC::Compare(a_wins, largest ? a : b, largest ? b : a, AscendC::CMPMODE::GE, count);
    AscendC::Not(a_is_nan, a_is_nan, count / 16);
    AscendC::Or(As<uint16_t>(a_wins), As<uint16_t>(a_wins), a_is_nan, count / 16);
  }
}

template <typename T>
__aicore__ inline void TakeWinners(TileLanes v, const Tile<T>& dst, const TileLanes::Mask& a_wins,
                                   const Tile<T>& a, const Tile<T>& b) {
  if constexpr (sizeof(T) == sizeof(int64_t)) {
    // A 64-bit element needs each mask bit twice. Each bit selects a word of two halves, and comparing the
    // halves gives two bits.
    constexpr int32_t kTwoHalfOnes = 0x3c003c00;
    const Tile<float> expanded = v.Even();
    const TileLanes::Mask doubled = SecondMask(v, a_wins);
    AscendC::Duplicate(As<int32_t>(expanded), kTwoHalfOnes, v.count());
    AscendC::Select(expanded, a_wins, expanded, 0.0f, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, v.count());
    AscendC::CompareScalar(doubled, As<half>(expanded), static_cast<half>(1.0f), AscendC::CMPMODE::EQ,
                           2 * v.count());
    SelectBits(As<int32_t>(dst), doubled, As<int32_t>(a), As<int32_t>(b), 2 * v.count());
  } else {
    SelectBits(dst, a_wins, a, b, v.count());
  }
}

template <typename T>
__aicore__ inline void AddOrMultiply(TileLanes v, bool add, const Tile<T>& dst, const Tile<T>& a,
                                     const Tile<T>& b) {
  if constexpr (kIsBfloat16<T>) {
    const Tile<float> wide_a = Widen(v.Even(), a, v.count()), wide_b = Widen(v.Odd(), b, v.count());
    AddOrMultiply(v, add, wide_a, wide_a, wide_b);
    Narrow(dst, wide_a, v.count());
  } else {
    add ? AscendC::Add(dst, a, b, v.count()) : AscendC::Mul(dst, a, b, v.count());
  }
}

}  // namespace pair_detail

template <typename T>
__aicore__ inline void PairSum(TileLanes v, const Tile<T>& dst, const Tile<T>& a, const Tile<T>& b) {
  pair_detail::AddOrMultiply(v, true, dst, a, b);
}

template <typename T>
__aicore__ inline void PairProd(TileLanes v, const Tile<T>& dst, const Tile<T>& a, const Tile<T>& b) {
  pair_detail::AddOrMultiply(v, false, dst, a, b);
}

// Unlike AscendC::Max and Min, this keeps a's zero where zeros of both signs meet.
template <typename T>
__aicore__ inline void PairExtreme(TileLanes v, Extreme extreme, const Tile<T>& dst, const Tile<T>& a,
                                   const Tile<T>& b) {
  const TileLanes::Mask a_wins = v.NewMask();
  pair_detail::MarkWinners(v, extreme, a_wins, a, b);
  pair_detail::TakeWinners(v, dst, a_wins, a, b);
}

template <typename T, typename Index>
__aicore__ inline void PairArgExtreme(TileLanes v, Extreme extreme, const Indexed<T, Index>& dst,
                                      const Indexed<T, Index>& a, const Indexed<T, Index>& b) {
  const TileLanes::Mask a_wins = v.NewMask();
  pair_detail::MarkWinners(v, extreme, a_wins, a.values, b.values);
  pair_detail::TakeWinners(v, dst.values, a_wins, a.values, b.values);
  pair_detail::TakeWinners(v, dst.indices, a_wins, a.indices, b.indices);
}

}  // namespace cannery
