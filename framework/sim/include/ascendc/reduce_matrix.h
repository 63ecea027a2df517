// Reductions and running sums along one axis of a matrix.
#pragma once

#include "functions.h"

namespace AscendC {

// `n` elements count in each row of `inner`.
struct SumParams {
  uint32_t outter = 1, inner, n;
};

struct MeanParams {
  uint32_t outter = 1, inner, n;
};

template <typename T, int32_t kAxis = -1, bool kReuseSource = false, bool kBasicBlock = false>
CANNERY_SIM_CALL void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                          const sim::Temporaries& temporaries, const SumParams& shape) {
  CANNERY_SIM_REQUIRE(Sum, T, sim::kFloats);
  sim::ReduceMatrix(
      {"Sum", sim::Tensor(dst), sim::Tensor(src), temporaries.SimRef(), {shape.outter, shape.n, shape.inner}},
      {sim::Op::kAdd, true, false, false, true});
}

template <typename T, int32_t kAxis = -1, bool kReuseSource = false, bool kBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& shape) {
  Sum(dst, src, {}, shape);
}

template <typename T, typename Accumulator = T, bool kReuseSource = false, bool kBasicBlock = false,
          int32_t kAxis = -1>
CANNERY_SIM_CALL void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const sim::Temporaries& temporaries, const MeanParams& shape) {
  CANNERY_SIM_REQUIRE(Mean, T, sim::kFloats);
  static_assert(std::is_same_v<T, Accumulator>,
                "Mean with a wider accumulator exists in AscendC, but is not simulated");
  sim::ReduceMatrix({"Mean",
                     sim::Tensor(dst),
                     sim::Tensor(src),
                     temporaries.SimRef(),
                     {shape.outter, shape.n, shape.inner}},
                    {sim::Op::kAdd, true, true, false, true});
}

template <typename T, typename Accumulator = T, bool kReuseSource = false, bool kBasicBlock = false,
          int32_t kAxis = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& shape) {
  Mean<T, Accumulator>(dst, src, {}, shape);
}

// R is the axis that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

#define CANNERY_SIM_REDUCE_AXIS(Name, types, combine, averages)                                         \
  template <typename T, typename Axes, bool kReuseSource = false>                                       \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                      \
                             const sim::Temporaries& temporaries, const uint32_t* shape,                \
                             bool rows_are_padded) {                                                    \
    CANNERY_SIM_REQUIRE(Name along an axis, T, sim::OnThisChip(sim::From910(types, sim::kFloats)));     \
    constexpr uint32_t kBlock = ONE_BLK_SIZE / sizeof(T);                                               \
    const uint32_t pitch = rows_are_padded ? (shape[1] + kBlock - 1) / kBlock * kBlock : shape[1];      \
    sim::ReduceMatrix(                                                                                  \
        {#Name, sim::Tensor(dst), sim::Tensor(src), temporaries.SimRef(), {shape[0], shape[1], pitch}}, \
        {sim::Op::combine, std::is_same_v<Axes, Pattern::Reduce::AR>, averages, kReuseSource, false});  \
  }                                                                                                     \
  template <typename T, typename Axes, bool kReuseSource = false>                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape,                \
            bool rows_are_padded) {                                                                     \
    Name<T, Axes, kReuseSource>(dst, src, {}, shape, rows_are_padded);                                  \
  }

CANNERY_SIM_REDUCE_AXIS(ReduceSum, sim::kFloat, kAdd, false)
CANNERY_SIM_REDUCE_AXIS(ReduceMean, sim::kFloat, kAdd, true)
CANNERY_SIM_REDUCE_AXIS(ReduceMax, sim::kFloats, kMax, false)
CANNERY_SIM_REDUCE_AXIS(ReduceMin, sim::kFloats, kMin, false)
#undef CANNERY_SIM_REDUCE_AXIS

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true, isReuseSource = false, outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};

inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
  uint32_t outter = 0, inner = 0;
};

template <typename T, const CumSumConfig& kConfig = defaultCumSumConfig>
CANNERY_SIM_CALL void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row,
                             const LocalTensor<T>& src, const CumSumInfo& shape) {
  CANNERY_SIM_REQUIRE(CumSum, T, sim::kFloats);
  sim::Accumulate({"CumSum", sim::Tensor(dst), sim::Tensor(src), {}, {shape.outter, shape.inner}},
                  kConfig.isLastAxis, kConfig.outputLastRow ? sim::Tensor(last_row) : sim::Operand{});
}

template <typename T, const CumSumConfig& kConfig = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& last_row, const LocalTensor<T>& src,
            const sim::Temporaries&, const CumSumInfo& shape) {
  CumSum<T, kConfig>(dst, last_row, src, shape);
}

}  // namespace AscendC
