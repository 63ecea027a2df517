// Calls that move values between lanes.
#pragma once

#include "arithmetic.h"

namespace AscendC {

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(uint16_t block, uint16_t repeat) : dstBlkStride(block), dstRepStride(repeat) {}

  uint16_t dstBlkStride = 1, dstRepStride = 8;
};

template <typename T>
CANNERY_SIM_CALL void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
                           const BrcbRepeatParams& strides) {
  CANNERY_SIM_REQUIRE_OP(Brcb, T, kBrcb);
  sim::BroadcastBlocks({"Brcb", sim::Op::kBrcb, sim::Repeats(repeats), CANNERY_SIM_DST, sim::Tensor(src)});
}

template <typename T>
CANNERY_SIM_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  CANNERY_SIM_REQUIRE_OP(Gather, T, kGather);
  sim::GatherLanes({"Gather", sim::Op::kGather, sim::Count(count), sim::Tensor(dst), sim::Tensor(src),
                    sim::Tensor(offsets)},
                   base);
}

template <typename T>
CANNERY_SIM_CALL void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                             const LocalTensor<uint32_t>& offsets, uint32_t base, sim::Mask mask,
                             int64_t repeats, uint16_t dst_repeat_stride) {
  CANNERY_SIM_REQUIRE_OP(Gather, T, kGather);
  sim::GatherLanes({"Gather", sim::Op::kGather, mask.Over<sizeof(T)>(repeats),
                    sim::Tensor(dst, 1, dst_repeat_stride), sim::Tensor(src), sim::Tensor(offsets)},
                   base);
}

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  constexpr GatherRepeatParams(uint8_t block, uint8_t repeat) : dstRepStride(repeat), dstBlkStride(block) {}

  uint16_t dstRepStride = 8;
  uint8_t dstBlkStride = 1;
};

template <typename T>
CANNERY_SIM_CALL void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, int64_t repeats,
                              const GatherRepeatParams& strides) {
  CANNERY_SIM_REQUIRE_OP(Gatherb, T, kGatherBlocks);
  sim::GatherBlocks({"Gatherb", sim::Op::kGatherBlocks, sim::Repeats(repeats), CANNERY_SIM_DST,
                     sim::Tensor(src), sim::Tensor(offsets)});
}

template <typename T>
CANNERY_SIM_CALL void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  CANNERY_SIM_REQUIRE_OP(Scatter, T, kScatter);
  sim::ScatterLanes({"Scatter", sim::Op::kScatter, sim::Count(count), sim::Tensor(dst), sim::Tensor(src),
                     sim::Tensor(offsets)},
                    base);
}

template <typename T>
CANNERY_SIM_CALL void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, uint32_t base, sim::Mask mask,
                              int64_t repeats, uint8_t src_repeat_stride) {
  CANNERY_SIM_REQUIRE_OP(Scatter, T, kScatter);
  sim::ScatterLanes({"Scatter", sim::Op::kScatter, mask.Over<sizeof(T)>(repeats), sim::Tensor(dst),
                     sim::Tensor(src, 1, src_repeat_stride), sim::Tensor(offsets)},
                    base);
}

struct GatherMaskParams {
  GatherMaskParams() = default;
  constexpr GatherMaskParams(uint8_t block, uint16_t repeats, uint16_t src0_repeat, uint8_t src1_repeat)
      : src0BlockStride(block),
        repeatTimes(repeats),
        src0RepeatStride(src0_repeat),
        src1RepeatStride(src1_repeat) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0, src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

}  // namespace AscendC

namespace cannery::sim {

template <typename T>
CANNERY_SIM_INLINE uint64_t IssueGatherMask(const AscendC::LocalTensor<T>& dst,
                                            const AscendC::LocalTensor<T>& src, const Operand& pattern,
                                            bool counted, uint32_t count,
                                            const AscendC::GatherMaskParams& params) {
  CANNERY_SIM_REQUIRE_OP(GatherMask, T, kGatherMask);
  return CompactLanes({"GatherMask",
                       Op::kGatherMask,
                       {counted ? Extent::kCount : Extent::kFirstLanes, count, 0, params.repeatTimes},
                       Tensor(dst),
                       Tensor(src, params.src0BlockStride, params.src0RepeatStride),
                       pattern});
}

}  // namespace cannery::sim

namespace AscendC {

template <typename T, typename U>
CANNERY_SIM_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const LocalTensor<U>& pattern, bool counted, uint32_t count,
                                 const GatherMaskParams& params, uint64_t& kept) {
  static_assert(std::is_unsigned_v<U> && sizeof(U) == sizeof(T),
                "GatherMask's pattern is unsigned and as wide as the data");
  kept = sim::IssueGatherMask(dst, src, sim::Tensor(pattern, 1, params.src1RepeatStride), counted, count,
                              params);
}

template <typename T>
CANNERY_SIM_CALL void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern,
                                 bool counted, uint32_t count, const GatherMaskParams& params,
                                 uint64_t& kept) {
  kept = sim::IssueGatherMask(dst, src, sim::Immediate(pattern), counted, count, params);
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_repeat,
                                 uint16_t src_repeat)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}

  bool dstHighHalf = false, srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0, srcRepStride = 0;
};

template <typename T>
CANNERY_SIM_CALL void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                                     const TransDataTo5HDParams& params) {
  CANNERY_SIM_REQUIRE_OP(TransDataTo5HD, T, kTranspose);
  static_assert(sizeof(LocalTensor<T>) == sizeof(sim::UbRef));
  sim::TransposeBlocks("TransDataTo5HD", sim::kTypeOf<T>, &dst[0].SimRef(), &src[0].SimRef(),
                       params.repeatTimes, params.dstRepStride, params.srcRepStride);
}

template <typename T>
CANNERY_SIM_CALL void TransDataTo5HD(uint64_t dst[16], uint64_t src[16], const TransDataTo5HDParams& params) {
  LocalTensor<T> dst_blocks[16], src_blocks[16];
  for (int row = 0; row < 16; ++row) {
    dst_blocks[row] =
        LocalTensor<T>(sim::UbRef{static_cast<uint32_t>(dst[row]), UINT32_MAX, sim::UbRef::kFixedAddress});
    src_blocks[row] =
        LocalTensor<T>(sim::UbRef{static_cast<uint32_t>(src[row]), UINT32_MAX, sim::UbRef::kFixedAddress});
  }
  TransDataTo5HD(dst_blocks, src_blocks, params);
}

template <typename T>
CANNERY_SIM_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  CANNERY_SIM_REQUIRE(Transpose, T, sim::kIntegers16 | sim::kTypes<half>);
  sim::UbRef dst_rows[16], src_rows[16];
  for (int row = 0; row < 16; ++row) {
    dst_rows[row] = dst[16 * row].SimRef();
    src_rows[row] = src[16 * row].SimRef();
  }
  sim::TransposeBlocks("Transpose", sim::kTypeOf<T>, dst_rows, src_rows, 1, 0, 0);
}

// As on the device: the scalar unit fills one block, and a chain of Adds fills a repeat and then the rest.
template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count) {
  CANNERY_SIM_REQUIRE_OP(CreateVecIndex, T, kAdd);
  constexpr int32_t kBlock = ONE_BLK_SIZE / sizeof(T), kRepeat = ONE_REPEAT_BYTE_SIZE / sizeof(T);
  const int32_t total = count;
  for (int32_t i = 0; i < kBlock && i < total; ++i) dst.SetValue(i, first + i);
  for (int32_t done = kBlock; done < total;) {
    const int32_t step = done < kRepeat ? kBlock : kRepeat;
    Adds(dst[done], dst[done - step], static_cast<T>(step), total - done < step ? total - done : step, 1, {});
    done += step;
  }
}

template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T& first, uint64_t lanes, uint8_t repeats,
                    uint16_t block_stride, uint8_t repeat_stride) {
  if (block_stride != 1) sim::Abort("the simulator's CreateVecIndex takes a block stride of 1 only");
  constexpr uint32_t kBlock = ONE_BLK_SIZE / sizeof(T);
  if (repeats > 0) CreateVecIndex(dst, first, lanes);
  for (uint32_t repeat = 1, step = repeat_stride * kBlock; repeat < repeats; ++repeat) {
    Adds(dst[repeat * step], dst[(repeat - 1) * step], static_cast<T>(8 * kBlock), lanes, 1, {});
  }
}

}  // namespace AscendC
