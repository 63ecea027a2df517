// Conversions between floats and scaled integers, with one scale for the tensor or for each column.
#pragma once

#include "functions.h"

namespace AscendC {

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// Of each row of `n`, the first `calCount` elements count.
struct DequantParams {
  uint32_t m, n, calCount;
};

// Each call comes with and without a temporary buffer, which stands between `before` and `after`.
#define CANNERY_SIM_QUANTISE(Name, template_parameters, before, after, ...)                                  \
  template <CANNERY_SIM_UNWRAP template_parameters>                                                          \
  CANNERY_SIM_CALL void Name(CANNERY_SIM_UNWRAP before, CANNERY_SIM_UNWRAP after) {                          \
    __VA_ARGS__;                                                                                             \
  }                                                                                                          \
  template <CANNERY_SIM_UNWRAP template_parameters>                                                          \
  CANNERY_SIM_CALL void Name(CANNERY_SIM_UNWRAP before, const sim::Temporaries&, CANNERY_SIM_UNWRAP after) { \
    __VA_ARGS__;                                                                                             \
  }

#define CANNERY_SIM_MATRIX(Name, ...)                              \
  {                                                                \
    #Name, sim::Tensor(dst), sim::Tensor(src), {}, { __VA_ARGS__ } \
  }

// clang-format off
CANNERY_SIM_QUANTISE(AscendQuant, (typename T, bool kReuseSource = false),
    (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src), (float scale, float offset, uint32_t count = 0),
    CANNERY_SIM_REQUIRE(AscendQuant, T, sim::kFloats);
    sim::Quantise(CANNERY_SIM_MATRIX(AscendQuant, 1, count ? count : src.GetSize()), sim::Immediate(scale),
                  sim::Immediate(offset)))

CANNERY_SIM_QUANTISE(AscendQuant, (typename T, bool kReuseSource = false),
    (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
    (const LocalTensor<T>& scale, T offset, uint32_t columns, uint32_t count),
    CANNERY_SIM_REQUIRE(AscendQuant, T, sim::kFloats);
    sim::Quantise(CANNERY_SIM_MATRIX(AscendQuant, columns ? count / columns : 0, columns), sim::Tensor(scale),
                  sim::Immediate(offset)))

CANNERY_SIM_QUANTISE(AscendQuant, (typename T, bool kReuseSource = false),
    (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src),
    (const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t columns, uint32_t, uint32_t count),
    CANNERY_SIM_REQUIRE(AscendQuant, T, sim::kFloats);
    sim::Quantise(CANNERY_SIM_MATRIX(AscendQuant, columns ? count / columns : 0, columns), sim::Tensor(scale),
                  sim::Tensor(offset)))

CANNERY_SIM_QUANTISE(AscendDequant, (typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW),
    (const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<S>& scale), (DequantParams shape),
    // A scale of uint64_t holds a float in its lower half.
    sim::Dequantise(CANNERY_SIM_MATRIX(AscendDequant, shape.m, shape.calCount, shape.n),
                    sizeof(S) == 8 ? sim::TensorAs<float>(scale) : sim::Tensor(scale), {}, sizeof(S) == 8 ? 2 : 1))

CANNERY_SIM_QUANTISE(AscendDequant, (typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW),
    (const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, S scale), (DequantParams shape),
    sim::Dequantise(CANNERY_SIM_MATRIX(AscendDequant, shape.m, shape.calCount, shape.n), sim::Immediate(scale), {}))

// src has `rows` rows. A scale or an offset with a row for each group of rows is not simulated.
CANNERY_SIM_QUANTISE(AscendAntiQuant, (typename Q, typename T, bool kTransposed),
    (const LocalTensor<T>& dst, const LocalTensor<Q>& src, sim::TensorOrScalar<T> offset, sim::TensorOrScalar<T> scale),
    (uint32_t rows),
    static_assert(!kTransposed && std::is_same_v<Q, int8_t>,
                  "AscendAntiQuant of transposed or 4-bit data exists in AscendC, but is not simulated");
    sim::Dequantise(CANNERY_SIM_MATRIX(AscendAntiQuant, rows, rows ? src.GetSize() / rows : 0), scale.operand,
                    offset.operand))
// clang-format on

#undef CANNERY_SIM_MATRIX
#undef CANNERY_SIM_QUANTISE

}  // namespace AscendC
