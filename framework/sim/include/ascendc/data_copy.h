// Copies between GM and UB, and the atomic modes of copies to GM.
#pragma once

#include "operands.h"

namespace AscendC {

struct DataCopyParams {
  DataCopyParams() {}
  DataCopyParams(uint16_t count, uint16_t length, uint16_t src_gap, uint16_t dst_gap)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap) {}

  uint16_t blockCount = 1, blockLen = 0;
  union {
    uint16_t srcStride = 0, srcGap;
  };
  union {
    uint16_t dstStride = 0, dstGap;
  };
};

struct DataCopyExtParams {
  using Gap = std::conditional_t<sim::kIs950, int64_t, uint32_t>;

  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t length, Gap src_gap, Gap dst_gap, uint32_t reserved)
      : blockCount(count), blockLen(length), srcStride(src_gap), dstStride(dst_gap), rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Gap srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool has_value, uint8_t left, uint8_t right, T value)
      : isPad(has_value), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue = 0;
};

enum class PaddingMode : uint8_t { Normal, Compact };

// Its padding value is a bit pattern.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace cannery::sim {

template <typename T>
CANNERY_SIM_INLINE Bursts Elements(uint32_t count) {
  return {Bursts::kCount, sizeof(T), 1, kBitsOf<T> == 4 ? count / 2 : count};
}

template <typename T, Bursts::Form kForm, AscendC::PaddingMode kMode = AscendC::PaddingMode::Normal,
          typename Params>
CANNERY_SIM_INLINE Bursts BurstsOf(const Params& params) {
  static_assert(kForm != Bursts::kBytes || !kIs310p, "this chip has no DataCopyPad");
  constexpr bool kCompact = kMode == AscendC::PaddingMode::Compact;
  static_assert(kIs950 || !kCompact, "this chip has no PaddingMode::Compact");
  return {kForm, sizeof(T), params.blockCount, params.blockLen, params.srcStride, params.dstStride,
          false, kCompact};
}

template <typename T>
CANNERY_SIM_INLINE Padding PaddingOf(const AscendC::DataCopyPadExtParams<T>& params) {
  return {params.isPad, params.leftPadding, params.rightPadding, BitsOf(params.paddingValue)};
}

}  // namespace cannery::sim

namespace AscendC {

template <typename T>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
  sim::CopyIn(dst.SimRef(), src.SimData(), sim::Elements<T>(count), {}, src.SimBypassesL2());
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  sim::CopyOut(dst.SimData(), src.SimRef(), sim::Elements<T>(count));
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  sim::CopyWithin(dst.SimRef(), src.SimRef(), sim::Elements<T>(count));
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                               const DataCopyParams& params) {
  sim::CopyIn(dst.SimRef(), src.SimData(), sim::BurstsOf<T, sim::Bursts::kBlocks>(params), {},
              src.SimBypassesL2());
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyParams& params) {
  sim::CopyOut(dst.SimData(), src.SimRef(), sim::BurstsOf<T, sim::Bursts::kBlocks>(params));
}

template <typename T>
CANNERY_SIM_CALL void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const DataCopyParams& params) {
  sim::CopyWithin(dst.SimRef(), src.SimRef(), sim::BurstsOf<T, sim::Bursts::kBlocks>(params));
}

#define CANNERY_SIM_DATA_COPY_PAD(Params, PadParams)                                                 \
  template <typename T, PaddingMode kMode = PaddingMode::Normal>                                     \
  CANNERY_SIM_CALL void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,           \
                                    const Params& params, const PadParams& padding) {                \
    sim::CopyIn(dst.SimRef(), src.SimData(), sim::BurstsOf<T, sim::Bursts::kBytes, kMode>(params),   \
                sim::PaddingOf(padding), src.SimBypassesL2());                                       \
  }                                                                                                  \
  template <typename T, PaddingMode kMode = PaddingMode::Normal>                                     \
  CANNERY_SIM_CALL void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,           \
                                    const Params& params) {                                          \
    sim::CopyOut(dst.SimData(), src.SimRef(), sim::BurstsOf<T, sim::Bursts::kBytes, kMode>(params)); \
  }

CANNERY_SIM_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
CANNERY_SIM_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<T>)
#undef CANNERY_SIM_DATA_COPY_PAD

template <typename T, TPosition kPosition = TPosition::VECIN>
void SetPadValue(T value) {
  CANNERY_SIM_REQUIRE(SetPadValue, T, sim::OnThisChip(sim::From910(sim::kAnyType)));
  sim::SetPadding(sim::BitsOf(value));
}

constexpr sim::TypeSet kSimAtomicTypes =
    sim::kFloats | sim::kTypes<int16_t> | (sim::kIs310p ? 0 : sim::kTypes<int8_t, int32_t, bfloat16_t>);

template <typename T>
void SetAtomicAdd() {
  CANNERY_SIM_REQUIRE(SetAtomicAdd, T, kSimAtomicTypes);
  sim::SetAtomic(sim::Op::kAdd, sim::kTypeOf<T>);
}

template <typename T>
void SetAtomicMax() {
  CANNERY_SIM_REQUIRE(SetAtomicMax, T, sim::kIs310p ? 0 : kSimAtomicTypes);
  sim::SetAtomic(sim::Op::kMax, sim::kTypeOf<T>);
}

template <typename T>
void SetAtomicMin() {
  CANNERY_SIM_REQUIRE(SetAtomicMin, T, sim::kIs310p ? 0 : kSimAtomicTypes);
  sim::SetAtomic(sim::Op::kMin, sim::kTypeOf<T>);
}

inline void SetAtomicNone() { sim::ClearAtomic(); }
inline void DisableDmaAtomic() { sim::ClearAtomic(); }

}  // namespace AscendC
