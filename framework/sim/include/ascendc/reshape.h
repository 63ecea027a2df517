// Calls that move the elements of a matrix.
#pragma once

#include "functions.h"
#include "kernel_tiling/kernel_tiling.h"
#include "rearrange.h"

namespace AscendC {

#define CANNERY_SIM_BROADCAST(Name)                                                                          \
  template <typename T, int32_t kRank, int32_t kAxis, bool kReuseSource = false>                             \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* to,       \
                             const uint32_t* from, const sim::Temporaries& temporaries = {}) {               \
    CANNERY_SIM_REQUIRE(Name, T,                                                                             \
                        sim::OnThisChip(sim::Everywhere(sim::kAnyType & ~sim::kIntegers64, sim::kAnyType))); \
    static_assert(kRank >= 1 && kRank <= 2 && kAxis >= 0 && kAxis < kRank, "one or two dimensions");         \
    sim::BroadcastMatrix({#Name,                                                                             \
                          sim::Tensor(dst),                                                                  \
                          sim::Tensor(src),                                                                  \
                          temporaries.SimRef(),                                                              \
                          {kRank == 2 ? to[0] : 1, to[kRank - 1]}},                                          \
                         {kRank == 2 ? from[0] : 1, from[kRank - 1]}, kAxis == kRank - 1);                   \
  }

CANNERY_SIM_BROADCAST(BroadCast)
CANNERY_SIM_BROADCAST(Broadcast)
#undef CANNERY_SIM_BROADCAST

struct PadParams {
  uint16_t leftPad = 0, rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  uint16_t leftPad = 0, rightPad = 0;
};

template <typename T>
CANNERY_SIM_CALL void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& padding,
                          const PadTiling& tiling) {
  CANNERY_SIM_REQUIRE(Pad, T, sim::kWords);
  sim::PadRows({"Pad",
                sim::Tensor(dst),
                sim::Tensor(src),
                {},
                {tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth}},
               padding.leftPad, padding.rightPad, sim::Immediate(static_cast<T>(padding.padValue)));
}

template <typename T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& padding,
         const sim::Temporaries&, const PadTiling& tiling) {
  Pad(dst, src, padding, tiling);
}

template <typename T>
CANNERY_SIM_CALL void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& padding,
                            const UnPadTiling& tiling) {
  CANNERY_SIM_REQUIRE(UnPad, T, sim::kWords);
  sim::UnpadRows({"UnPad",
                  sim::Tensor(dst),
                  sim::Tensor(src),
                  {},
                  {tiling.srcHeight, tiling.srcWidth - padding.rightPad, tiling.srcWidth}});
}

template <typename T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& padding,
           const sim::Temporaries&, const UnPadTiling& tiling) {
  UnPad(dst, src, padding, tiling);
}

enum class TransposeType : uint8_t { TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW };

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <typename T>
CANNERY_SIM_CALL void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                const sim::Temporaries& temporaries, const TransposeParamsExt& params) {
  CANNERY_SIM_REQUIRE_OP(Transpose, T, kTranspose);
  if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
    if (sizeof(T) != 2) sim::Abort("TRANSPOSE_ND2ND_B16 takes a type of 16 bits");
    return sim::IssueTranspose<uint16_t>("Transpose", {}, sim::RowsOf{&dst.SimRef()},
                                         sim::RowsOf{&src.SimRef()});
  }
  const uint32_t channels = params.cSize, pixels = params.hSize * params.wSize;
  if (pixels * sizeof(T) % ONE_BLK_SIZE != 0)
    sim::Abort("hSize times wSize must fill whole blocks of 32 bytes");
  sim::TransposeMatrices(
      {"Transpose", sim::Tensor(dst), sim::Tensor(src), temporaries.SimRef(),
       params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC ? sim::Matrix{channels, pixels}
                                                                  : sim::Matrix{pixels, channels}},
      params.nSize);
}

#define CANNERY_SIM_INTERLEAVE(Name, interleaves)                                                     \
  template <typename T>                                                                               \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,                  \
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count) { \
    CANNERY_SIM_REQUIRE(Name, T, sim::OnThisChip(sim::Only950(sim::kAnyType)));                       \
    sim::InterleaveLanes(#Name, {sim::Tensor(dst0), sim::Tensor(dst1)},                               \
                         {sim::Tensor(src0), sim::Tensor(src1)}, count, interleaves);                 \
  }

CANNERY_SIM_INTERLEAVE(Interleave, true)
CANNERY_SIM_INTERLEAVE(DeInterleave, false)
#undef CANNERY_SIM_INTERLEAVE

template <typename T>
CANNERY_SIM_CALL void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1,
                                   const LocalTensor<T>& src, int32_t src_count) {
  CANNERY_SIM_REQUIRE(DeInterleave, T, sim::OnThisChip(sim::Only950(sim::kAnyType)));
  sim::InterleaveLanes("DeInterleave", {sim::Tensor(dst0), sim::Tensor(dst1)}, {sim::Tensor(src), {}},
                       src_count / 2, false);
}

}  // namespace AscendC
