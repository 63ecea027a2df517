// Elements of any type, chunk by chunk, as the type that a rule computes in.
#pragma once

#include <algorithm>

#include "../common/simd.h"
#include "op_host/common/tensor.h"

namespace cannery::histc {

inline bool HoldsIntegers(const Tensor& x) {
  return x.type != DType::kFloat16 && x.type != DType::kBfloat16 && x.type != DType::kFloat32 &&
         x.type != DType::kFloat64;
}

inline float FloatWithBits(uint32_t bits) { return __builtin_bit_cast(float, bits); }

struct Bfloat16 {
  uint16_t bits;
  explicit operator float() const { return FloatWithBits(uint32_t{bits} << 16); }
};

struct Float16 {
  uint16_t bits;
  explicit operator float() const {
    const uint32_t shifted = (bits & 0x7fffu) << 13;
    const uint32_t is_special = -uint32_t{shifted >= 0x0f800000},
                   is_subnormal = -uint32_t{shifted < 0x00800000};
    const float value =
        FloatWithBits(shifted + (112u << 23) + (is_special & 112u << 23) + (is_subnormal & 1u << 23)) -
        FloatWithBits(is_subnormal & 113u << 23);
    return FloatWithBits(__builtin_bit_cast(uint32_t, value) | (bits & 0x8000u) << 16);
  }
};

template <class Value, class Stored, class Use>
void ForEachChunkOf(const Tensor& x, int64_t begin, int64_t end, const Use& use) {
  const Stored* const stored = x.As<Stored>();
  if constexpr (std::is_same_v<Stored, Value>) {
    use(stored + begin, end - begin);
  } else {
    constexpr int64_t kChunk = 1024;
    alignas(64) Value values[kChunk];
    for (; begin + kChunk <= end; begin += kChunk) {  // a constant length lets the compiler vectorize
      for (int64_t i = 0; i < kChunk; ++i) values[i] = static_cast<Value>(stored[begin + i]);
      use(values, kChunk);
    }
    for (int64_t i = begin; i < end; ++i) values[i - begin] = static_cast<Value>(stored[i]);
    use(values, end - begin);
  }
}

// Calls use(values, count) until [begin, end) is covered. Only integers become int64, only float64 double.
template <class Value, class Use>
void ForEachChunk(const Tensor& x, int64_t begin, int64_t end, const Use& use) {
  if constexpr (std::is_same_v<Value, double>) {
    ForEachChunkOf<Value, double>(x, begin, end, use);
  } else {
    if (x.type == DType::kInt8) ForEachChunkOf<Value, int8_t>(x, begin, end, use);
    if (x.type == DType::kUint8) ForEachChunkOf<Value, uint8_t>(x, begin, end, use);
    if (x.type == DType::kInt16) ForEachChunkOf<Value, int16_t>(x, begin, end, use);
    if (x.type == DType::kInt32) ForEachChunkOf<Value, int32_t>(x, begin, end, use);
    if (x.type == DType::kInt64) ForEachChunkOf<Value, int64_t>(x, begin, end, use);
  }
  if constexpr (std::is_same_v<Value, float>) {
    if (x.type == DType::kFloat16) ForEachChunkOf<Value, Float16>(x, begin, end, use);
    if (x.type == DType::kBfloat16) ForEachChunkOf<Value, Bfloat16>(x, begin, end, use);
    if (x.type == DType::kFloat32) ForEachChunkOf<Value, float>(x, begin, end, use);
  }
}

}  // namespace cannery::histc
