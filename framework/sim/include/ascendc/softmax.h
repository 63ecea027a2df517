// SoftMax and its kin, on rows in ND format.
#pragma once

#include "functions.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0, srcK = 0, oriSrcM = 0, oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  constexpr SoftmaxConfig(bool checks_tiling, uint32_t rows = 0, uint32_t columns = 0,
                          SoftmaxMode output = SoftmaxMode::SOFTMAX_NORMAL)
      : isCheckTiling(checks_tiling), oriSrcM(rows), oriSrcK(columns), mode(output) {}

  bool isCheckTiling;
  uint32_t oriSrcM, oriSrcK;
  SoftmaxMode mode;
};

inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

}  // namespace AscendC

namespace cannery::sim {

template <bool kNzFormat, typename T>
CANNERY_SIM_INLINE SoftmaxCall
SoftmaxOf(const char* name, SoftmaxCall::Kind kind, const AscendC::LocalTensor<T>& dst,
          const AscendC::LocalTensor<T>& src, const Temporaries& temporaries,
          const AscendC::SoftMaxShapeInfo& shape,
          const AscendC::SoftmaxConfig& config = AscendC::SOFTMAX_DEFAULT_CFG) {
  CANNERY_SIM_REQUIRE(SoftMax, T, kFloats);
  static_assert(!kNzFormat, "SoftMax in NZ format exists in AscendC, but is not simulated");
  SoftmaxCall call = {
      {name, Tensor(dst), Tensor(src), temporaries.SimRef(),
       shape.srcM && shape.srcK ? Matrix{shape.srcM, shape.oriSrcK, shape.srcK} : MatrixAt(src.GetPhyAddr())},
      kind};
  call.one_value_a_row = config.mode == AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC;
  return call;
}

}  // namespace cannery::sim

namespace AscendC {

// Each call comes with and without a temporary buffer before its tiling. `body` gets the SoftmaxCall `call`.
#define CANNERY_SIM_SOFTMAX(Name, kind, flags, tensors, nz, config, body)                                   \
  template <typename T, CANNERY_SIM_UNWRAP flags, typename S = T>                                           \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP tensors,                         \
                             const sim::Temporaries& temporaries, const SoftMaxTiling&,                     \
                             const SoftMaxShapeInfo& shape = {}) {                                          \
    sim::SoftmaxCall call =                                                                                 \
        sim::SoftmaxOf<nz>(#Name, sim::SoftmaxCall::kind, dst, src, temporaries, shape, config);            \
    CANNERY_SIM_UNWRAP body;                                                                                \
    sim::Softmax(call);                                                                                     \
  }                                                                                                         \
  template <typename T, CANNERY_SIM_UNWRAP flags, typename S = T>                                           \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP tensors, const SoftMaxTiling&,   \
                             const SoftMaxShapeInfo& shape = {}) {                                          \
    sim::SoftmaxCall call = sim::SoftmaxOf<nz>(#Name, sim::SoftmaxCall::kind, dst, src, {}, shape, config); \
    CANNERY_SIM_UNWRAP body;                                                                                \
    sim::Softmax(call);                                                                                     \
  }

// clang-format off
#define CANNERY_SIM_FLAGS bool kReuseSource = false, bool kBasicBlock = false, bool kNzFormat = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG
#define CANNERY_SIM_STATISTICS const LocalTensor<S>& sum, const LocalTensor<S>& max, const LocalTensor<T>& src

CANNERY_SIM_SOFTMAX(SoftMax, kPlain,
                    (bool kReuseSource = false, bool kBasicBlock = false, const SoftmaxConfig& kConfig = SOFTMAX_DEFAULT_CFG),
                    (const LocalTensor<T>& src), false, kConfig, ())
CANNERY_SIM_SOFTMAX(SoftMax, kPlain, (CANNERY_SIM_FLAGS), (CANNERY_SIM_STATISTICS), kNzFormat, kConfig,
                    (call.sum = sim::Tensor(sum), call.max = sim::Tensor(max)))
CANNERY_SIM_SOFTMAX(SimpleSoftMax, kSimple, (CANNERY_SIM_FLAGS), (CANNERY_SIM_STATISTICS), kNzFormat, kConfig,
                    (call.old_sum = sim::Tensor(sum), call.old_max = sim::Tensor(max)))
CANNERY_SIM_SOFTMAX(SoftmaxFlashV2, kFlash, (bool kUpdates = false, CANNERY_SIM_FLAGS),
                    (CANNERY_SIM_STATISTICS, const LocalTensor<T>& shrink, const LocalTensor<S>& old_sum,
                     const LocalTensor<S>& old_max), kNzFormat, kConfig,
                    (call.sum = sim::Tensor(sum), call.max = sim::Tensor(max);
                     if (kUpdates) call.old_sum = sim::Tensor(old_sum), call.old_max = sim::Tensor(old_max),
                                   call.shrink = sim::Tensor(shrink)))
CANNERY_SIM_SOFTMAX(SoftmaxGradFront, kGradientSum, (bool kBasicBlock = false, bool kNzFormat = false),
                    (const LocalTensor<T>& gradient, const LocalTensor<T>& src), kNzFormat, SOFTMAX_DEFAULT_CFG,
                    (call.gradient = sim::Tensor(gradient)))
// clang-format on

#undef CANNERY_SIM_STATISTICS
#undef CANNERY_SIM_FLAGS
#undef CANNERY_SIM_SOFTMAX

template <typename T, bool kReuseSource = false, bool kNzFormat = false>
CANNERY_SIM_CALL void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& gradient,
                                  const LocalTensor<T>& src, const sim::Temporaries& temporaries,
                                  const SoftMaxTiling&, bool only_sum = false,
                                  const SoftMaxShapeInfo& shape = {}) {
  sim::SoftmaxCall call = sim::SoftmaxOf<kNzFormat>(
      "SoftmaxGrad", only_sum ? sim::SoftmaxCall::kGradientSum : sim::SoftmaxCall::kGradient, dst, src,
      temporaries, shape);
  call.gradient = sim::Tensor(gradient);
  sim::Softmax(call);
}

template <typename T, bool kReuseSource = false, bool kNzFormat = false>
void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& gradient, const LocalTensor<T>& src,
                 const SoftMaxTiling& tiling, bool only_sum = false, const SoftMaxShapeInfo& shape = {}) {
  SoftmaxGrad<T, kReuseSource, kNzFormat>(dst, gradient, src, {}, tiling, only_sum, shape);
}

// The logarithm is to base 10.
template <typename T, bool kReuseSource = false, bool kNzFormat = false>
CANNERY_SIM_CALL void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum,
                                 const LocalTensor<T>& max, const LocalTensor<T>& src,
                                 const sim::Temporaries& temporaries, const LogSoftMaxTiling&,
                                 const SoftMaxShapeInfo& shape = {}) {
  sim::SoftmaxCall call =
      sim::SoftmaxOf<kNzFormat>("LogSoftMax", sim::SoftmaxCall::kLog10, dst, src, temporaries, shape);
  call.sum = sim::Tensor(sum), call.max = sim::Tensor(max);
  sim::Softmax(call);
}

// Fills the rows whose maximum has the bits `marker`, and returns whether there were any.
template <typename T, typename S, bool kNzFormat = false, uint8_t kStepMode = 0>
CANNERY_SIM_CALL bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<S>& max,
                                       uint32_t marker, T replacement, const SoftMaxShapeInfo& shape) {
  static_assert(!kNzFormat && kStepMode == 0,
                "AdjustSoftMaxRes in this format exists in AscendC, but is not simulated");
  return sim::ReplaceRows(
      {"AdjustSoftMaxRes", sim::Tensor(result), sim::Tensor(max), {}, {shape.srcM, shape.srcK}}, marker,
      sim::Immediate(replacement));
}

}  // namespace AscendC
