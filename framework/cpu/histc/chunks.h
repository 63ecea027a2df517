// Converts elements of any type, chunk by chunk, to the type that a rule computes in.
#pragma once

#include <algorithm>

#include "../common/simd_widen.h"
#include "op_host/common/tensor.h"

namespace cannery::histc {

constexpr int64_t kChunk = 1024;

// Inlined, since the compiler vectorizes only where `count` is a constant.
template <class Value, class Stored>
CANNERY_INLINE void Convert(Value* values, const Stored* stored, int64_t count) {
  if constexpr (kIsHalf<Stored>) {
    constexpr int64_t kStep = SimdLanes<float>::kCount;
    for (int64_t i = 0; i < count; i += kStep) {
      SimdLanes<float>::Store(values + i,
                              LoadWide(stored + i, count % kStep == 0 ? kStep : std::min(kStep, count - i)));
    }
  } else {
    for (int64_t i = 0; i < count; ++i) values[i] = static_cast<Value>(stored[i]);
  }
}

template <class Value, class Stored, class Use>
void ForEachChunkOf(const Tensor& x, int64_t begin, int64_t end, const Use& use) {
  const Stored* const stored = x.As<Stored>();
  if constexpr (std::is_same_v<Stored, Value>) {
    use(stored + begin, end - begin);
  } else {
    alignas(64) Value values[kChunk];
    for (; begin + kChunk <= end; begin += kChunk) {
      Convert(values, stored + begin, kChunk);
      use(values, kChunk);
    }
    Convert(values, stored + begin, end - begin);
    use(values, end - begin);
  }
}

// Calls use(values, count) until [begin, end) is covered. Value is int64 only for integers, and double
// only for float64.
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
