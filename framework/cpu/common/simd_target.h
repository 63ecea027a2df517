// What the compiler's vector operators cannot say, or say slowly, for the instruction set being compiled.
#pragma once

#include <cstdint>
#include <type_traits>

#if defined(__x86_64__)
// GCC 12 warns about the deliberately undefined registers inside its own intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "The CPU backend supports x86-64 and aarch64."
#endif

// With the sanitizers' checks in it, a wholly inlined formula takes many minutes to compile.
#ifdef __SANITIZE_ADDRESS__
#define CANNERY_ALWAYS_INLINE
#else
#define CANNERY_ALWAYS_INLINE __attribute__((always_inline))
#endif
#define CANNERY_INLINE inline CANNERY_ALWAYS_INLINE

namespace cannery::simd {

#if defined(__AVX512F__)
constexpr int kBytes = 64;
#define CANNERY_X86(name) _mm512_##name
#elif defined(__AVX2__)
constexpr int kBytes = 32;
#define CANNERY_X86(name) _mm256_##name
#else
constexpr int kBytes = 16;
#define CANNERY_X86(name) _mm_##name
#endif

#if defined(__FMA__) || defined(__aarch64__)
constexpr bool kFusesMulAdd = true;
#else
constexpr bool kFusesMulAdd = false;
#endif

template <class T>
constexpr int kLanes = kBytes / sizeof(T);

template <class T, int kCount>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * kCount)));
};

// A full register of T, unless a count is given.
template <class T, int kCount = kLanes<T>>
using Vector = typename VectorOf<T, kCount>::Type;

// Calls the float or the double form of an intrinsic, by the type T in scope.
#if defined(__x86_64__)
#define CANNERY_BY_TYPE(name, ...)              \
  if constexpr (std::is_same_v<T, float>) {     \
    return CANNERY_X86(name##_ps)(__VA_ARGS__); \
  } else {                                      \
    return CANNERY_X86(name##_pd)(__VA_ARGS__); \
  }
#else
#define CANNERY_BY_TYPE(name, ...)          \
  if constexpr (std::is_same_v<T, float>) { \
    return v##name##q_f32(__VA_ARGS__);     \
  } else {                                  \
    return v##name##q_f64(__VA_ARGS__);     \
  }
#endif

template <class T>
struct Target {
  using Value = Vector<T>;

  static CANNERY_INLINE Value Min(Value a, Value b) { CANNERY_BY_TYPE(min, a, b) }
  static CANNERY_INLINE Value Max(Value a, Value b) { CANNERY_BY_TYPE(max, a, b) }
  static CANNERY_INLINE Value Sqrt(Value a) { CANNERY_BY_TYPE(sqrt, a) }

  static CANNERY_INLINE Value MulAdd(Value a, Value b, Value c) {
#if defined(__aarch64__)
    CANNERY_BY_TYPE(fma, c, a, b)
#elif defined(__FMA__)
    CANNERY_BY_TYPE(fmadd, a, b, c)
#else
    return a * b + c;
#endif
  }

#if defined(__AVX512F__)
  using Mask = std::conditional_t<std::is_same_v<T, float>, __mmask16, __mmask8>;

  template <int kOrder>
  static CANNERY_INLINE Mask Compare(Value a, Value b) {
    if constexpr (std::is_same_v<T, float>) {
      return _mm512_cmp_ps_mask(a, b, kOrder);
    } else {
      return _mm512_cmp_pd_mask(a, b, kOrder);
    }
  }
  static CANNERY_INLINE Mask Less(Value a, Value b) { return Compare<_CMP_LT_OQ>(a, b); }
  static CANNERY_INLINE Mask LessEqual(Value a, Value b) { return Compare<_CMP_LE_OQ>(a, b); }
  static CANNERY_INLINE Mask Equal(Value a, Value b) { return Compare<_CMP_EQ_OQ>(a, b); }
  static CANNERY_INLINE Value Select(Mask m, Value a, Value b) { CANNERY_BY_TYPE(mask_blend, m, b, a) }
  static CANNERY_INLINE uint32_t Bits(Mask m) { return m; }
#else
  using Mask = decltype(Value{} < Value{});

  static CANNERY_INLINE Mask Less(Value a, Value b) { return a < b; }
  static CANNERY_INLINE Mask LessEqual(Value a, Value b) { return a <= b; }
  static CANNERY_INLINE Mask Equal(Value a, Value b) { return a == b; }
  static CANNERY_INLINE Value Select(Mask m, Value a, Value b) { return m ? a : b; }
  static CANNERY_INLINE uint32_t Bits(Mask m) {
#if defined(__x86_64__)
    CANNERY_BY_TYPE(movemask, reinterpret_cast<Value>(m))
#else
    if constexpr (std::is_same_v<T, float>) {
      return vaddvq_u32(reinterpret_cast<uint32x4_t>(m & Mask{1, 2, 4, 8}));
    } else {
      return vaddvq_u64(reinterpret_cast<uint64x2_t>(m & Mask{1, 2}));
    }
#endif
  }
#endif
};

#undef CANNERY_BY_TYPE
#undef CANNERY_X86

}  // namespace cannery::simd
