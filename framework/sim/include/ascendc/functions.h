// The high-level calls of the function table.
#pragma once

#include "arithmetic.h"
#include "compound_calls.h"

namespace cannery::sim {

constexpr TypeSet kFunctionTypes[] = {
#define CANNERY_SIM_FUNCTION(name, form, types, temporaries, traits) OnThisChip(types),
#include "function_table.inc"
};

using Temporaries = AscendC::LocalTensor<uint8_t>;

template <typename T>
struct TensorOrScalarOf {
  struct Type {
    CANNERY_SIM_INLINE Type(const AscendC::LocalTensor<T>& tensor) : operand(TensorAs<Stored<T>>(tensor)) {}
    CANNERY_SIM_INLINE Type(T scalar) : operand(Immediate<Stored<T>>(scalar)) {}

    Operand operand;
  };
};

// A parameter that takes no part in deducing T.
template <typename T>
using TensorOrScalar = typename TensorOrScalarOf<T>::Type;

// The `config` of a call that is given none. Any algorithm but the first is the more precise one.
struct DefaultConfig {
  int algo;
};
inline constexpr DefaultConfig kDefaultConfig = {0};

template <Function kFunction, typename Source, typename T>
CANNERY_SIM_CALL void IssueFunction(const AscendC::LocalTensor<T>& dst, const Temporaries& temporaries,
                                    int64_t count, const FunctionOptions& options,
                                    const TensorOrScalar<Source>& a, const Operand& b = {},
                                    const Operand& c = {}) {
  Evaluate({kFunction, TensorAs<Stored<T>>(dst), {a.operand, b, c}, temporaries.SimRef(), count, options});
}

}  // namespace cannery::sim

#define CANNERY_SIM_EVALUATE(Name, Source, ...)                                       \
  CANNERY_SIM_REQUIRE(Name, sim::Stored<Source>,                                      \
                      sim::kFunctionTypes[static_cast<int>(sim::Function::k##Name)]); \
  sim::IssueFunction<sim::Function::k##Name, Source>(dst, __VA_ARGS__)

// A call ends in a temporary buffer, a count, both or neither. The first two arguments are in brackets.
#define CANNERY_SIM_ENDINGS(Name, Source, template_parameters, sources, ...)                                \
  template <CANNERY_SIM_UNWRAP template_parameters>                                                         \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP sources, uint32_t count) {       \
    CANNERY_SIM_EVALUATE(Name, Source, {}, count, __VA_ARGS__);                                             \
  }                                                                                                         \
  template <CANNERY_SIM_UNWRAP template_parameters>                                                         \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP sources,                         \
                             const sim::Temporaries& temporaries = {}, int64_t count = sim::kWholeSource) { \
    CANNERY_SIM_EVALUATE(Name, Source, temporaries, count, __VA_ARGS__);                                    \
  }

// The forms that the table names.
// clang-format off
#define CANNERY_SIM_USUAL (typename T, bool kReuseSource = false, const auto& kConfig = sim::kDefaultConfig)
#define CANNERY_SIM_USUAL_OPTIONS {kReuseSource, static_cast<int>(kConfig.algo)}

#define CANNERY_SIM_TAKES_OWN(Name)
#define CANNERY_SIM_TAKES_ONE(Name) \
  CANNERY_SIM_ENDINGS(Name, T, CANNERY_SIM_USUAL, (const LocalTensor<T>& src), CANNERY_SIM_USUAL_OPTIONS, src)
#define CANNERY_SIM_TAKES_TWO(Name)                                                                         \
  CANNERY_SIM_ENDINGS(Name, T, CANNERY_SIM_USUAL, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), \
                      CANNERY_SIM_USUAL_OPTIONS, src0, sim::Tensor(src1))
#define CANNERY_SIM_TAKES_TWO_OR_SCALAR(Name)                                                                 \
  CANNERY_SIM_ENDINGS(Name, T, CANNERY_SIM_USUAL, (sim::TensorOrScalar<T> src0, sim::TensorOrScalar<T> src1), \
                      CANNERY_SIM_USUAL_OPTIONS, src0, src1.operand)
#define CANNERY_SIM_TAKES_GELU(Name)                                                               \
  CANNERY_SIM_ENDINGS(Name, T, (typename T, bool kInFloat = false, bool kByReciprocal = false),    \
                      (const LocalTensor<T>& src), {false, kByReciprocal, kInFloat}, src)
#define CANNERY_SIM_TAKES_CONFIGURED_ONE(Name)                                                       \
  CANNERY_SIM_ENDINGS(Name, U, (const auto& kConfig = sim::kDefaultConfig, typename T, typename U),  \
                      (const LocalTensor<U>& src), {}, src)
#define CANNERY_SIM_TAKES_CONFIGURED_TWO(Name)                                                       \
  CANNERY_SIM_ENDINGS(Name, U, (const auto& kConfig = sim::kDefaultConfig, typename T, typename U),  \
                      (const LocalTensor<U>& src0, const LocalTensor<U>& src1), {}, src0,            \
                      sim::TensorAs<sim::Stored<U>>(src1))
#define CANNERY_SIM_TAKES_BOUND(Name)                                                                         \
  template <typename T, bool kReuseSource = false>                                                            \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, T bound, uint32_t count) { \
    CANNERY_SIM_EVALUATE(Name, T, {}, count, {}, src, sim::Immediate(bound));                                 \
  }                                                                                                           \
  template <typename T, bool kReuseSource = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const sim::Temporaries&, T bound,           \
            uint32_t count) {                                                                                 \
    Name(dst, src, bound, count);                                                                             \
  }
// clang-format on

namespace AscendC {

#define CANNERY_SIM_FUNCTION(name, form, types, temporaries, traits) CANNERY_SIM_TAKES_##form(name)
#include "function_table.inc"

// The calls whose form is their own.

CANNERY_SIM_ENDINGS(Exp, T, (typename T, uint8_t kTaylorTerms, bool kReuseSource = false),
                    (const LocalTensor<T>& src), {kReuseSource, kTaylorTerms}, src)
CANNERY_SIM_ENDINGS(SwiGLU, T, (typename T, bool kReuseSource = false),
                    (const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta), {}, src0,
                    sim::Tensor(src1), sim::Immediate(beta))
CANNERY_SIM_ENDINGS(Fma, T, (const auto& kConfig = sim::kDefaultConfig, typename T),
                    (const LocalTensor<T>& src0, const LocalTensor<T>& src1, const LocalTensor<T>& src2), {},
                    src0, sim::Tensor(src1), sim::Tensor(src2))

template <typename T, typename U, bool kReuseSource = false>
CANNERY_SIM_CALL void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar,
                           const sim::Temporaries& temporaries, uint32_t count) {
  if constexpr (std::is_same_v<T, half>) {
    CANNERY_SIM_EVALUATE(Axpy, U, temporaries, count, {}, src, sim::Immediate(scalar), sim::Tensor(dst));
  } else {
    Axpy(dst, src, scalar, count);
  }
}

template <typename T, bool kReuseSource = false>
CANNERY_SIM_CALL void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, T beta) {
  CANNERY_SIM_EVALUATE(Swish, T, {}, count, {}, src, sim::Immediate(beta));
}

template <const auto& kConfig = sim::kDefaultConfig, typename T>
CANNERY_SIM_CALL void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::TensorOrScalar<T> low,
                            sim::TensorOrScalar<T> high, uint32_t count) {
  CANNERY_SIM_EVALUATE(Clamp, T, {}, count, {}, src, low.operand, high.operand);
}

template <typename T>
CANNERY_SIM_CALL void Where(const LocalTensor<T>& dst, sim::TensorOrScalar<T> where_true,
                            sim::TensorOrScalar<T> elsewhere, const LocalTensor<bool>& condition,
                            uint32_t count) {
  CANNERY_SIM_EVALUATE(Where, T, {}, count, {}, where_true, elsewhere.operand,
                       sim::TensorAs<uint8_t>(condition));
}

template <typename T, typename U>
CANNERY_SIM_CALL void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
  CANNERY_SIM_EVALUATE(IsFinite, T, {}, count, {}, src);
}

// The algorithms among which the 950 can choose.
#if __NPU_ARCH__ == 3510
#define CANNERY_SIM_ALGORITHMS(Name, usual, precise) \
  enum class Name##Algo{usual, precise};             \
  struct Name##Config {                              \
    Name##Algo algo = Name##Algo::usual;             \
  };

CANNERY_SIM_ALGORITHMS(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
CANNERY_SIM_ALGORITHMS(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
CANNERY_SIM_ALGORITHMS(Atan, TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION)
CANNERY_SIM_ALGORITHMS(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
CANNERY_SIM_ALGORITHMS(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
CANNERY_SIM_ALGORITHMS(Power, INTRINSIC, DOUBLE_FLOAT_TECH)
#undef CANNERY_SIM_ALGORITHMS

constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
#endif

}  // namespace AscendC
