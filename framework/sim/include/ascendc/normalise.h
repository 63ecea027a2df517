// RmsNorm, LayerNorm and Normalize.
#pragma once

#include "functions.h"
#include "kernel_tiling/kernel_tiling.h"
#include "kernel_tiling/modes.h"

namespace AscendC {

struct LayerNormConfig {
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false, isOutputRstd = true;
};

struct NormalizeConfig {
  ReducePattern reducePattern = ReducePattern::AR;
  int32_t aLength = -1;
  bool isNoBeta = false, isNoGamma = false, isOnlyOutput = false;
};

inline constexpr LayerNormConfig LNCFG_NORM = {};
inline constexpr NormalizeConfig NLCFG_NORM = {}, NLCFG_NOBETA = {ReducePattern::AR, -1, true, false},
                                 NLCFG_NOGAMMA = {ReducePattern::AR, -1, false, true},
                                 NLCFG_NOOPT = {ReducePattern::AR, -1, true, true};

struct LayerNormPara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

struct NormalizePara {
  uint32_t aLength, rLength, rLengthWithPadding;
};

}  // namespace AscendC

namespace cannery::sim {

template <const auto& kConfig, typename T, typename U>
CANNERY_SIM_INLINE NormCall NormOf(const char* name, NormCall::Kind kind, const AscendC::LocalTensor<T>& dst,
                                   const AscendC::LocalTensor<T>& src, const AscendC::LocalTensor<U>& gamma,
                                   const AscendC::LocalTensor<U>& beta, const Temporaries& temporaries,
                                   float epsilon, Matrix shape) {
  CANNERY_SIM_REQUIRE(normalisation, T, OnThisChip(Everywhere(kFloats, kBfloat16)));
  return {{name, Tensor(dst), Tensor(src), temporaries.SimRef(), shape},
          kind,
          epsilon,
          kConfig.isNoGamma ? Operand{} : Tensor(gamma),
          kConfig.isNoBeta ? Operand{} : Tensor(beta)};
}

}  // namespace cannery::sim

namespace AscendC {

template <typename T, bool kBasicBlock = false>
CANNERY_SIM_CALL void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<T>& gamma, const sim::Temporaries& temporaries, T epsilon,
                              const RmsNormTiling& tiling) {
  sim::Normalise(sim::NormOf<NLCFG_NOBETA>(
      "RmsNorm", sim::NormCall::kRootMeanSquare, dst, src, gamma, gamma, temporaries, epsilon,
      {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength}));
}

template <typename T, bool kBasicBlock = false>
void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, T epsilon,
             const RmsNormTiling& tiling) {
  RmsNorm(dst, src, gamma, {}, epsilon, tiling);
}

template <typename T, bool kReuseSource = false>
CANNERY_SIM_CALL void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
                                const LocalTensor<T>& variance, const LocalTensor<T>& src,
                                const LocalTensor<T>& gamma, const LocalTensor<T>& beta,
                                const sim::Temporaries& temporaries, T epsilon,
                                const LayerNormTiling& tiling) {
  sim::NormCall call =
      sim::NormOf<LNCFG_NORM>("LayerNorm", sim::NormCall::kLayer, dst, src, gamma, beta, temporaries, epsilon,
                              {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength});
  call.mean = sim::Tensor(mean), call.variance = sim::Tensor(variance);
  sim::Normalise(call);
}

template <typename T, bool kReuseSource = false>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,
               const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta, T epsilon,
               const LayerNormTiling& tiling) {
  LayerNorm(dst, mean, variance, src, gamma, beta, {}, epsilon, tiling);
}

// `spread` gets the reciprocal of the standard deviation, or the variance if the configuration says so.
template <typename U, typename T, bool kReuseSource = false, const LayerNormConfig& kConfig = LNCFG_NORM>
CANNERY_SIM_CALL void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean,
                                const LocalTensor<float>& spread, const LocalTensor<T>& src,
                                const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
                                const sim::Temporaries& temporaries, const LayerNormPara& shape,
                                const LayerNormSeparateTiling&) {
  const uint32_t pitch =
      (shape.rLength * sizeof(T) + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE / sizeof(T);
  sim::NormCall call = sim::NormOf<kConfig>(
      "LayerNorm", sim::NormCall::kLayer, dst, src, gamma, beta, temporaries, epsilon,
      {shape.aLength, shape.rLength, shape.rLengthWithPadding > pitch ? shape.rLengthWithPadding : pitch});
  call.mean = sim::Tensor(mean);
  (kConfig.isOutputRstd ? call.reciprocal_deviation : call.variance) = sim::Tensor(spread);
  sim::Normalise(call);
}

template <typename U, typename T, bool kReuseSource = false, const LayerNormConfig& kConfig = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& spread,
               const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta,
               float epsilon, const LayerNormPara& shape, const LayerNormSeparateTiling& tiling) {
  LayerNorm<U, T, kReuseSource, kConfig>(dst, mean, spread, src, gamma, beta, epsilon, {}, shape, tiling);
}

template <typename U, typename T, bool kReuseSource = false, const NormalizeConfig& kConfig = NLCFG_NORM>
CANNERY_SIM_CALL void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& reciprocal_deviation,
                                const LocalTensor<float>& mean, const LocalTensor<float>& variance,
                                const LocalTensor<T>& src, const LocalTensor<U>& gamma,
                                const LocalTensor<U>& beta, const sim::Temporaries& temporaries,
                                float epsilon, const NormalizePara& shape) {
  sim::NormCall call =
      sim::NormOf<kConfig>("Normalize", sim::NormCall::kGivenStatistics, dst, src, gamma, beta, temporaries,
                           epsilon, {shape.aLength, shape.rLength, shape.rLengthWithPadding});
  call.mean = sim::Tensor(mean), call.variance = sim::Tensor(variance),
  call.reciprocal_deviation = sim::Tensor(reciprocal_deviation);
  sim::Normalise(call);
}

template <typename U, typename T, bool kReuseSource = false, const NormalizeConfig& kConfig = NLCFG_NORM>
void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& reciprocal_deviation,
               const LocalTensor<float>& mean, const LocalTensor<float>& variance, const LocalTensor<T>& src,
               const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
               const NormalizePara& shape) {
  Normalize<U, T, kReuseSource, kConfig>(dst, reciprocal_deviation, mean, variance, src, gamma, beta, {},
                                         epsilon, shape);
}

}  // namespace AscendC
