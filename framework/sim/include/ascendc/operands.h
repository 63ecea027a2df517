// Masks and strides: the arguments that all vector calls share.
#pragma once

#include "tensor.h"

namespace cannery::sim {

// The `mask` argument in either of its forms: a number of lanes, or an array with one bit a lane.
class Mask {
 public:
  Mask(uint64_t lanes) : lanes_(lanes) {}
  Mask(const uint64_t* bits) : bits_(bits) {}

  // Only 16-bit types have a second word of bits, so only they may read it.
  template <size_t kLaneBytes, bool kSetMask = true>
  CANNERY_SIM_INLINE Extent Over(int64_t repeats) const {
    if (!kSetMask) return {Extent::kMaskRegister, 0, 0, repeats};
    if (bits_ == nullptr) return {Extent::kFirstLanes, lanes_, 0, repeats};
    return {Extent::kLaneBits, bits_[0], kLaneBytes <= 2 ? bits_[1] : 0, repeats};
  }

 private:
  uint64_t lanes_ = 0;
  const uint64_t* bits_ = nullptr;
};

template <bool kSetMask = true>
CANNERY_SIM_INLINE Extent Count(int64_t count) {
  return {kSetMask ? Extent::kCount : Extent::kMaskRegister, static_cast<uint64_t>(count)};
}

CANNERY_SIM_INLINE Extent Repeats(int64_t repeats) { return {Extent::kMaskRegister, 0, 0, repeats}; }

template <typename T>
CANNERY_SIM_INLINE Operand Tensor(const AscendC::LocalTensor<T>& tensor, int64_t block_stride = 1,
                                  int64_t repeat_stride = 8) {
  return {Operand::kTensor, kTypeOf<T>, tensor.SimRef(), block_stride, repeat_stride};
}

template <typename Lane, typename T>
CANNERY_SIM_INLINE Operand TensorAs(const AscendC::LocalTensor<T>& tensor) {
  return {Operand::kTensor, kTypeOf<Lane>, tensor.SimRef()};
}

template <typename T>
CANNERY_SIM_INLINE uint64_t BitsOf(const T& value) {
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <typename T>
CANNERY_SIM_CALL T FromBits(uint64_t bits) {
  T value;
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

template <typename T>
CANNERY_SIM_INLINE Operand Immediate(const T& value) {
  return {Operand::kImmediate, kTypeOf<T>, {}, 0, 0, BitsOf(value)};
}

}  // namespace cannery::sim

namespace AscendC {

constexpr uint64_t MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

// For the 950's forms that take their scalar from a tensor, which are not simulated. Kernels for several
// chips name them.
struct BinaryDefaultType {};
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t dst_block, uint16_t src_block, uint8_t dst_repeat, uint8_t src_repeat)
      : dstBlkStride(dst_block),
        srcBlkStride(src_block),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  uint16_t dstBlkStride = 1, srcBlkStride = 1;
  uint8_t dstRepStride = 8, srcRepStride = 8;
  uint32_t blockNumber = 8;  // reserved
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t dst_block, uint8_t src0_block, uint8_t src1_block, uint8_t dst_repeat,
                               uint8_t src0_repeat, uint8_t src1_repeat)
      : dstBlkStride(dst_block),
        src0BlkStride(src0_block),
        src1BlkStride(src1_block),
        dstRepStride(dst_repeat),
        src0RepStride(src0_repeat),
        src1RepStride(src1_repeat) {}

  uint8_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  uint8_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
  uint32_t blockNumber = 8;  // reserved
};

inline void SetMaskCount() { sim::SetCounterMode(true); }
inline void SetMaskNorm() { sim::SetCounterMode(false); }
inline void ResetMask() { sim::SetMaskBits(~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  sim::SetMaskBits(high, low);
}

template <typename T, MaskMode kMode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  if constexpr (kMode == MaskMode::COUNTER) {
    sim::SetMaskBits(0, length);
  } else {
    sim::SetMaskLanes(length, sizeof(T));
  }
}

}  // namespace AscendC

// The operands of a call whose parameters are named dst, src (or src0 and src1) and strides.
#define CANNERY_SIM_DST sim::Tensor(dst, strides.dstBlkStride, strides.dstRepStride)
#define CANNERY_SIM_SRC sim::Tensor(src, strides.srcBlkStride, strides.srcRepStride)
#define CANNERY_SIM_SRC0 sim::Tensor(src0, strides.src0BlkStride, strides.src0RepStride)
#define CANNERY_SIM_SRC1 sim::Tensor(src1, strides.src1BlkStride, strides.src1RepStride)
