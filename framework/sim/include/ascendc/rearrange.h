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
                       kIs310p ? Op::kGatherMask310p : Op::kGatherMask,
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

}  // namespace AscendC

namespace cannery::sim {

// `dst` and `src` give the UbRef of each row.
template <typename T, typename DstRow, typename SrcRow>
CANNERY_SIM_INLINE void IssueTranspose(const char* name, const AscendC::TransDataTo5HDParams& params,
                                       DstRow dst, SrcRow src) {
  CANNERY_SIM_REQUIRE_OP(TransDataTo5HD, T, kTranspose);
  TransposeCall call = {name,
                        kTypeOf<T>,
                        {},
                        {},
                        params.repeatTimes,
                        params.dstRepStride,
                        params.srcRepStride,
                        params.dstHighHalf,
                        params.srcHighHalf};
  for (int row = 0; row < 16; ++row) call.dst[row] = dst[row], call.src[row] = src[row];
  TransposeBlocks(call);
}

// The rows of a transpose, from a list of tensors or of addresses, or as the blocks of one tensor.
template <typename List>
struct RowsOf {
  CANNERY_SIM_INLINE UbRef operator[](int row) const {
    if constexpr (std::is_same_v<List, UbRef>) {
      return {list->address + row * AscendC::ONE_BLK_SIZE, list->end, list->buffer};
    } else if constexpr (std::is_class_v<List>) {
      return list[row].SimRef();
    } else {
      return {UbOffset((const void*)list[row]), UINT32_MAX, UbRef::kFixedAddress};
    }
  }

  const List* list;
};

template <typename List>
RowsOf(const List*) -> RowsOf<List>;

}  // namespace cannery::sim

namespace AscendC {

template <typename T>
CANNERY_SIM_CALL void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                                     const TransDataTo5HDParams& params) {
  sim::IssueTranspose<T>("TransDataTo5HD", params, sim::RowsOf{&dst[0]}, sim::RowsOf{&src[0]});
}

template <typename T>
CANNERY_SIM_CALL void TransDataTo5HD(uint64_t dst[16], uint64_t src[16], const TransDataTo5HDParams& params) {
  sim::IssueTranspose<T>("TransDataTo5HD", params, sim::RowsOf{dst}, sim::RowsOf{src});
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
  uint64_t dst_rows[16], src_rows[16];
  for (int row = 0; row < 16; ++row) dst_rows[row] = dst.GetValue(row), src_rows[row] = src.GetValue(row);
  TransDataTo5HD<T>(dst_rows, src_rows, params);
}

template <typename T>
CANNERY_SIM_CALL void TransDataTo5HDImpl(__ubuf__ T* dst[16], __ubuf__ T* src[16],
                                         const TransDataTo5HDParams& params) {
  sim::IssueTranspose<T>("TransDataTo5HD", params, sim::RowsOf{dst}, sim::RowsOf{src});
}

template <typename T>
CANNERY_SIM_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  CANNERY_SIM_REQUIRE(Transpose, T, sim::kIntegers16 | sim::kHalf);
  sim::IssueTranspose<T>("Transpose", {}, sim::RowsOf{&dst.SimRef()}, sim::RowsOf{&src.SimRef()});
}

}  // namespace AscendC
