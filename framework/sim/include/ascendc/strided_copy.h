// Copies between GM and UB in more than two dimensions: slices, and the 950's loops and NdDma.
#pragma once

#include "compound_calls.h"
#include "data_copy.h"

namespace AscendC {

// `stride` elements lie between two pieces. A piece is `burstLen` blocks in the first dimension, and else one
// index.
struct SliceInfo {
  SliceInfo() = default;
  SliceInfo(uint32_t first, uint32_t last, uint32_t gap, uint32_t blocks, uint32_t size = 0)
      : startIndex(first), endIndex(last), stride(gap), burstLen(blocks), shapeValue(size) {}

  uint32_t startIndex = 0, endIndex = ONE_BLK_SIZE - 1, stride = 0, burstLen = ONE_BLK_SIZE, shapeValue = 0;
};

}  // namespace AscendC

namespace cannery::sim {

CANNERY_SIM_CALL Slice SliceOf(const AscendC::SliceInfo* axes, uint32_t rank) {
  Slice slice = {rank, {}};
  for (uint32_t axis = 0; axis < rank && axis < Slice::kMaxAxes; ++axis) {
    const AscendC::SliceInfo& info = axes[axis];
    slice.axes[axis] = {info.startIndex, info.endIndex, info.stride, info.burstLen, info.shapeValue};
  }
  return slice;
}

}  // namespace cannery::sim

namespace AscendC {

template <typename T>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                               const SliceInfo* dst_axes, const SliceInfo* src_axes, uint32_t rank = 1) {
  sim::CopySlice(dst.SimRef(), sim::SliceOf(dst_axes, rank), src.SimData(), sim::SliceOf(src_axes, rank),
                 sizeof(T), true);
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                               const SliceInfo* dst_axes, const SliceInfo* src_axes, uint32_t rank = 1) {
  sim::CopySlice(src.SimRef(), sim::SliceOf(src_axes, rank), dst.SimData(), sim::SliceOf(dst_axes, rank),
                 sizeof(T), false);
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

// Loop 1 is the inner one. Strides count bytes.
struct LoopModeParams {
  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

CANNERY_SIM_CALL void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction) {
  sim::SetCopyLoops(direction == DataCopyMVType::OUT_TO_UB, {{loops.loop1Size, loops.loop2Size},
                                                             {loops.loop1SrcStride, loops.loop2SrcStride},
                                                             {loops.loop1DstStride, loops.loop2DstStride}});
}

inline void ResetLoopModePara(DataCopyMVType direction) {
  sim::SetCopyLoops(direction == DataCopyMVType::OUT_TO_UB, {});
}

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;

  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};

inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};

// The first dimension is the innermost. Strides count elements.
template <uint8_t kRank>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[kRank] = {};
  uint32_t loopDstStride[kRank] = {}, loopSize[kRank] = {};
  uint8_t loopLpSize[kRank] = {}, loopRpSize[kRank] = {};
};

template <typename T, uint8_t kRank>
struct NdDmaParams {
  NdDmaLoopInfo<kRank> loopInfo;
  T constantValue;
};

// The older names.
using MultiCopyConfig = NdDmaConfig;
template <uint8_t kRank>
using MultiCopyLoopInfo = NdDmaLoopInfo<kRank>;
template <typename T, uint8_t kRank>
using MultiCopyParams = NdDmaParams<T, kRank>;

template <typename T, uint8_t kRank, const NdDmaConfig& kConfig = kDefaultNdDmaConfig>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                               const NdDmaParams<T, kRank>& params) {
  static_assert(sizeof(T) && sim::kIs950, "this chip has no NdDma");
  static_assert(kRank >= 1 && kRank <= sim::ElementCopy::kMaxAxes, "NdDma takes one to five dimensions");
  const NdDmaLoopInfo<kRank>& loops = params.loopInfo;
  sim::ElementCopy copy = {sizeof(T), kConfig.isNearestValueMode, sim::BitsOf(params.constantValue), {}};
  for (int axis = 0; axis < kRank; ++axis) {
    copy.axes[axis] = {
        loops.loopSize[axis], loops.loopSrcStride[axis], loops.loopDstStride[axis],
        kConfig.loopLpSize == NdDmaConfig::unsetPad ? uint16_t{loops.loopLpSize[axis]} : kConfig.loopLpSize,
        kConfig.loopRpSize == NdDmaConfig::unsetPad ? uint16_t{loops.loopRpSize[axis]} : kConfig.loopRpSize};
  }
  sim::CopyElements(dst.SimRef(), src.SimData(), copy);
}

// NdDma's cache is not modelled, so there is nothing to drop.
inline void NdDmaDci() {}

}  // namespace AscendC
