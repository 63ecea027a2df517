// hypot and its gradient on UB tiles of float, half or bfloat16. v.count() is a multiple of kRepeatLanes.
#pragma once

#include "../common/ordered.h"
#include "../common/tile.h"
#include "../common/tile_types.h"
#include "../formulas/hypot.h"
#include "kernel_operator.h"

namespace cannery {

// Builds the scale and its inverse from the larger exponent of x and y. The two low bits of that exponent are
// dropped, so that neither result can be 0 or infinite.
__aicore__ inline void UnitScale(TileLanes v, TileLanes::In scale, TileLanes::In inverse, TileLanes::In spare,
                                 TileLanes::In x, TileLanes::In y) {
  constexpr int32_t kHighExponentBits = 0x7e000000, kOneBinade = 0x00800000;
  const auto high_bits = As<int32_t>(scale), exponent = As<int32_t>(spare), other = As<int32_t>(inverse);
  ordered::Duplicate(high_bits, kHighExponentBits, v.count());
  ordered::And(As<uint16_t>(exponent), As<uint16_t>(x), As<uint16_t>(high_bits), 2 * v.count());
  AscendC::And(As<uint16_t>(other), As<uint16_t>(y), As<uint16_t>(high_bits), 2 * v.count());
  ordered::Max(exponent, exponent, other, v.count());
  AscendC::Adds(high_bits, high_bits, kOneBinade, v.count());
  ordered::Sub(As<int32_t>(scale), high_bits, exponent, v.count());
  AscendC::Adds(As<int32_t>(inverse), exponent, kOneBinade, v.count());
}

// `out` is wrong only where one square is infinite and the other is NaN. There the bitwise And of the squares
// is infinity. The And of two NaNs stays NaN, since products are quiet NaNs. Overwrites `b`.
__aicore__ inline void KeepInfinity(TileLanes v, TileLanes::In out, TileLanes::In a, TileLanes::In b) {
  const TileLanes::Mask either_finite = v.NewMask();
  ordered::And(As<uint16_t>(b), As<uint16_t>(a), As<uint16_t>(b), 2 * v.count());
  v.LessThan(either_finite, b, __builtin_huge_valf());
  v.Select(out, either_finite, out, b);
}

// The square of any half fits a float, so halves need no scaling.
template <typename T>
constexpr bool kHypotScales = !std::is_same<T, half>::value;

// Takes 2 even and 3 odd temporaries, or 3 and 2 for a 16-bit type. `out` may be x or y.
template <typename T>
__aicore__ inline void TileHypot(TileLanes v, Tile<T> out, const Tile<T>& x, const Tile<T>& y) {
  if constexpr (std::is_same<T, float>::value) {
    Hypot(v, out, x, y, HypotSteps{true, true});
  } else {
    Tile<float> wide_x = Widen(v.Even(), x, v.count()), wide_y = Widen(v.Even(), y, v.count());
    Hypot(v, wide_y, wide_x, wide_y, HypotSteps{kHypotScales<T>, false});
    Narrow(out, wide_y, v.count());
  }
}

// Takes 1 even and 2 odd temporaries, or 3 and 3 for a 16-bit type. The results may be x and y.
template <typename T>
__aicore__ inline void TileHypotGrad(TileLanes v, Tile<T> x_grad, Tile<T> y_grad, const Tile<T>& x,
                                     const Tile<T>& y, const Tile<T>& grad) {
  if constexpr (std::is_same<T, float>::value) {
    HypotGrad(v, x_grad, y_grad, x, y, grad, true);
  } else {
    Tile<float> wide_x = Widen(v.Even(), x, v.count()), wide_y = Widen(v.Even(), y, v.count());
    const Tile<float> wide_grad = Widen(v.Odd(), grad, v.count());
    HypotGrad(v, wide_x, wide_y, wide_x, wide_y, wide_grad, kHypotScales<T>);
    Narrow(x_grad, wide_x, v.count());
    Narrow(y_grad, wide_y, v.count());
  }
}

}  // namespace cannery
