// UB tiles of types other than float, and moves between types.
#pragma once

#include <type_traits>

#include "kernel_operator.h"
#include "ordered.h"

namespace cannery {

template <typename T>
using Tile = AscendC::LocalTensor<T>;

// This avoids the name bfloat16_t, which the compiler for ascend310p may lack.
template <typename T>
constexpr bool kIsBfloat16 = sizeof(T) == 2 && !std::is_same<T, half>::value && !std::is_integral<T>::value;

// Select and Compare take only floats on most chips.
template <typename T>
using FloatOfWidth = typename std::conditional<sizeof(T) == 2, half, float>::type;

// The mode that rounds an integer to the nearest float. ascend310p takes only CAST_NONE for it, and ascend950
// only CAST_RINT.
#if __NPU_ARCH__ == 2002
constexpr AscendC::RoundMode kIntegerToFloat = AscendC::RoundMode::CAST_NONE;
#else
constexpr AscendC::RoundMode kIntegerToFloat = AscendC::RoundMode::CAST_RINT;
#endif

template <typename To, typename From>
__aicore__ inline Tile<To> As(const Tile<From>& tile) {
  return tile.template ReinterpretCast<To>();
}

// The `count` elements of `tile` from `first` on. If they do not fit, the result is empty, so that the
// simulator reports its first use. The device checks no sizes, and only the address is left of this call
// there.
template <typename T>
__aicore__ inline Tile<T> SubTile(const Tile<T>& tile, uint32_t first, uint32_t count) {
  Tile<T> part = tile[first];
  part.SetSize(count * static_cast<uint32_t>(first + count <= tile.GetSize()));
  return part;
}

// Casts half or bfloat16 to float, and returns dst.
template <typename T>
__aicore__ inline Tile<float> Widen(const Tile<float>& dst, const Tile<T>& src, uint32_t count) {
  ordered::Cast(dst, src, AscendC::RoundMode::CAST_NONE, count);
  return dst;
}

// Casts float to half or bfloat16, with ties to even. For each type, only one mode does so on all chips.
template <typename T>
__aicore__ inline void Narrow(const Tile<T>& dst, const Tile<float>& src, uint32_t count) {
  ordered::Cast(dst, src, kIsBfloat16<T> ? AscendC::RoundMode::CAST_RINT : AscendC::RoundMode::CAST_NONE,
                count);
}

// dst = mask ? a : b, bit for bit, for any 16-bit or 32-bit type.
template <typename T>
__aicore__ inline void SelectBits(const Tile<T>& dst, const Tile<uint8_t>& mask, const Tile<T>& a,
                                  const Tile<T>& b, uint32_t count) {
  using Float = FloatOfWidth<T>;
  ordered::Select(As<Float>(dst), mask, As<Float>(a), As<Float>(b), AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE,
                  count);
}

}  // namespace cannery
