// Loads and stores of any float type, with float16 and bfloat16 held in registers as floats.
#pragma once

#include "op_host/common/tensor.h"
#include "simd.h"

namespace cannery {

struct Float16 {
  uint16_t bits;
};

struct Bfloat16 {
  uint16_t bits;
};

template <class T>
constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, Bfloat16>;

// The lanes that values of type T are computed in.
template <class T>
using WideLanes = SimdLanes<std::conditional_t<kIsHalf<T>, float, T>>;

inline bool IsInteger(DType type) {
  return type == DType::kInt8 || type == DType::kUint8 || type == DType::kInt16 || type == DType::kInt32 ||
         type == DType::kInt64;
}

// Calls work(T()) for the float type T that `type` names.
template <class Work>
void WithFloatType(DType type, const Work& work) {
  if (type == DType::kFloat16) return work(Float16());
  if (type == DType::kBfloat16) return work(Bfloat16());
  type == DType::kFloat32 ? work(float()) : work(double());
}

namespace simd {

using Floats = Vector<float>;
using Words = Vector<uint32_t>;
using Halves = Vector<uint16_t, kLanes<float>>;

CANNERY_INLINE Words BitsOf(Floats values) { return reinterpret_cast<Words>(values); }
CANNERY_INLINE Floats FromBits(Words bits) { return reinterpret_cast<Floats>(bits); }

// GCC 12 converts between these in two pieces.
CANNERY_INLINE Words Extend(Halves halves) {
#if defined(__AVX512F__)
  return reinterpret_cast<Words>(_mm512_cvtepu16_epi32(reinterpret_cast<__m256i>(halves)));
#elif defined(__AVX2__)
  return reinterpret_cast<Words>(_mm256_cvtepu16_epi32(reinterpret_cast<__m128i>(halves)));
#else
  return __builtin_convertvector(halves, Words);
#endif
}

CANNERY_INLINE Floats Widen(Halves halves, Bfloat16) { return FromBits(Extend(halves) << 16); }

CANNERY_INLINE Halves Narrow(Floats values, Bfloat16) {
  const Words bits = BitsOf(values), rounded = bits + 0x7fff + (bits >> 16 & 1);
  return __builtin_convertvector((values == values ? rounded : bits | 0x400000) >> 16, Halves);
}

#if defined(__AVX512F__)
CANNERY_INLINE Floats Widen(Halves halves, Float16) {
  return _mm512_cvtph_ps(reinterpret_cast<__m256i>(halves));
}
CANNERY_INLINE Halves Narrow(Floats values, Float16) {
  return reinterpret_cast<Halves>(_mm512_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(__AVX2__)
CANNERY_INLINE Floats Widen(Halves halves, Float16) {
  return _mm256_cvtph_ps(reinterpret_cast<__m128i>(halves));
}
CANNERY_INLINE Halves Narrow(Floats values, Float16) {
  return reinterpret_cast<Halves>(_mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}
#elif defined(__aarch64__)
CANNERY_INLINE Floats Widen(Halves halves, Float16) {
  return vcvt_f32_f16(reinterpret_cast<float16x4_t>(halves));
}
CANNERY_INLINE Halves Narrow(Floats values, Float16) {
  return reinterpret_cast<Halves>(vcvt_f16_f32(values));
}
#else
constexpr uint32_t kHalfRebias = (127 - 15) << 23;

CANNERY_INLINE Floats Widen(Halves halves, Float16) {
  const Words bits = Extend(halves), exponent = bits & 0x7c00, normal = ((bits & 0x7fff) << 13) + kHalfRebias;
  const Words subnormal = BitsOf(FromBits(normal + (1 << 23)) - 0x1p-14f);
  const Words size = exponent == 0 ? subnormal : exponent == 0x7c00 ? normal + kHalfRebias : normal;
  return FromBits(size | (bits & 0x8000) << 16);
}

CANNERY_INLINE Halves Narrow(Floats values, Float16) {
  const Words bits = BitsOf(values) & 0x7fffffff;
  const Floats size = FromBits(bits);
  const Words normal = (bits - kHalfRebias + 0xfff + (bits >> 13 & 1)) >> 13;
  const Words subnormal = BitsOf(size + 0.5f) & 0x7ff;  // the last bit of 0.5 is a half's smallest step
  const Words special = size == size ? Words{} + 0x7c00 : Words{} + 0x7e00;
  const Words half = size < 0x1p-14f ? subnormal : size < 0x1p16f ? normal : special;
  return __builtin_convertvector(half | (BitsOf(values) >> 16 & 0x8000), Halves);
}
#endif

}  // namespace simd

// These touch only `count` elements, at most a register's worth. The other lanes load as 0.
template <class T>
CANNERY_INLINE typename WideLanes<T>::Value LoadWide(const T* source, int64_t count = WideLanes<T>::kCount) {
  if constexpr (kIsHalf<T>) {
    simd::Halves halves{};
    std::memcpy(&halves, source, count * sizeof(T));
    return simd::Widen(halves, T());
  } else {
    return WideLanes<T>::Load(source, count);
  }
}

// Rounds to nearest, ties to even.
template <class T>
CANNERY_INLINE void StoreNarrow(T* target, typename WideLanes<T>::Value value,
                                int64_t count = WideLanes<T>::kCount) {
  if constexpr (kIsHalf<T>) {
    const simd::Halves halves = simd::Narrow(value, T());
    std::memcpy(target, &halves, count * sizeof(T));
  } else {
    WideLanes<T>::Store(target, value, count);
  }
}

}  // namespace cannery
