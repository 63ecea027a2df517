// Lane-by-lane calls, each in its count form and its mask, repeat and stride form.
#pragma once

#include "operands.h"

namespace AscendC {

#define CANNERY_SIM_UNARY(Name, op)                                                                       \
  template <typename T>                                                                                   \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {       \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                  \
    sim::Elementwise({#Name, sim::Op::op, sim::Count(count), sim::Tensor(dst), sim::Tensor(src)});        \
  }                                                                                                       \
  template <typename T, bool kSetMask = true>                                                             \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::Mask mask,        \
                             int64_t repeats, const UnaryRepeatParams& strides) {                         \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                  \
    sim::Elementwise(                                                                                     \
        {#Name, sim::Op::op, mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST, CANNERY_SIM_SRC}); \
  }

// MulAddDst and Axpy name the type of their sources apart, as U.
#define CANNERY_SIM_BINARY(Name, op, U, ...)                                                              \
  template <__VA_ARGS__>                                                                                  \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                       \
                             const LocalTensor<U>& src1, int32_t count) {                                 \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                  \
    static_assert(sim::kAccumulates<T, U>, #Name " cannot mix these types");                              \
    sim::Elementwise(                                                                                     \
        {#Name, sim::Op::op, sim::Count(count), sim::Tensor(dst), sim::Tensor(src0), sim::Tensor(src1)}); \
  }                                                                                                       \
  template <__VA_ARGS__, bool kSetMask = true>                                                            \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                       \
                             const LocalTensor<U>& src1, sim::Mask mask, int64_t repeats,                 \
                             const BinaryRepeatParams& strides) {                                         \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                  \
    static_assert(sim::kAccumulates<T, U>, #Name " cannot mix these types");                              \
    sim::Elementwise({#Name, sim::Op::op, mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST,       \
                      CANNERY_SIM_SRC0, CANNERY_SIM_SRC1});                                               \
  }

#define CANNERY_SIM_WITH_SCALAR(Name, op, U, ...)                                                            \
  template <__VA_ARGS__, bool kSetMask = true>                                                               \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar,                 \
                             int32_t count) {                                                                \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                     \
    static_assert(sim::kAccumulates<T, U>, #Name " cannot mix these types");                                 \
    sim::Elementwise({#Name, sim::Op::op, sim::Count<kSetMask>(count), sim::Tensor(dst), sim::Tensor(src),   \
                      sim::Immediate(scalar)});                                                              \
  }                                                                                                          \
  template <__VA_ARGS__, bool kSetMask = true>                                                               \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, U scalar, sim::Mask mask, \
                             int64_t repeats, const UnaryRepeatParams& strides) {                            \
    CANNERY_SIM_REQUIRE_OP(Name, T, op);                                                                     \
    static_assert(sim::kAccumulates<T, U>, #Name " cannot mix these types");                                 \
    sim::Elementwise({#Name, sim::Op::op, mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST,          \
                      CANNERY_SIM_SRC, sim::Immediate(scalar)});                                             \
  }

CANNERY_SIM_UNARY(Abs, kAbs)
CANNERY_SIM_UNARY(Relu, kRelu)
CANNERY_SIM_UNARY(Sqrt, kSqrt)
CANNERY_SIM_UNARY(Rsqrt, kRsqrt)
CANNERY_SIM_UNARY(Reciprocal, kReciprocal)
CANNERY_SIM_UNARY(Exp, kExp)
CANNERY_SIM_UNARY(Ln, kLn)
CANNERY_SIM_UNARY(Not, kNot)

CANNERY_SIM_BINARY(Add, kAdd, T, typename T)
CANNERY_SIM_BINARY(Sub, kSub, T, typename T)
CANNERY_SIM_BINARY(Mul, kMul, T, typename T)
CANNERY_SIM_BINARY(Div, kDiv, T, typename T)
CANNERY_SIM_BINARY(Max, kMax, T, typename T)
CANNERY_SIM_BINARY(Min, kMin, T, typename T)
CANNERY_SIM_BINARY(AddRelu, kAddRelu, T, typename T)
CANNERY_SIM_BINARY(SubRelu, kSubRelu, T, typename T)
CANNERY_SIM_BINARY(And, kAnd, T, typename T)
CANNERY_SIM_BINARY(Or, kOr, T, typename T)
CANNERY_SIM_BINARY(FusedMulAdd, kFusedMulAdd, T, typename T)
CANNERY_SIM_BINARY(MulAddDst, kMulAddDst, U, typename T, typename U)

CANNERY_SIM_WITH_SCALAR(Adds, kAdd, T, typename T)
CANNERY_SIM_WITH_SCALAR(Muls, kMul, T, typename T)
CANNERY_SIM_WITH_SCALAR(Maxs, kMax, T, typename T)
CANNERY_SIM_WITH_SCALAR(Mins, kMin, T, typename T)
CANNERY_SIM_WITH_SCALAR(ShiftLeft, kShiftLeft, T, typename T)
CANNERY_SIM_WITH_SCALAR(ShiftRight, kShiftRight, T, typename T)
CANNERY_SIM_WITH_SCALAR(Axpy, kAxpy, U, typename T, typename U)

#undef CANNERY_SIM_UNARY
#undef CANNERY_SIM_BINARY
#undef CANNERY_SIM_WITH_SCALAR

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void Duplicate(const LocalTensor<T>& dst, T scalar, sim::Mask mask, int64_t repeats,
                                uint16_t block_stride, uint8_t repeat_stride) {
  CANNERY_SIM_REQUIRE(Duplicate, T, sim::kDuplicateTypes);
  sim::Elementwise({"Duplicate", sim::Op::kCopy, mask.Over<sizeof(T), kSetMask>(repeats),
                    sim::Tensor(dst, block_stride, repeat_stride), sim::Immediate(scalar)});
}

template <typename T>
CANNERY_SIM_CALL void Duplicate(const LocalTensor<T>& dst, T scalar, int32_t count) {
  CANNERY_SIM_REQUIRE(Duplicate, T, sim::kDuplicateTypes);
  sim::Elementwise(
      {"Duplicate", sim::Op::kCopy, sim::Count(count), sim::Tensor(dst), sim::Immediate(scalar)});
}

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  constexpr CopyRepeatParams(uint16_t dst_block, uint16_t src_block, uint16_t dst_repeat, uint16_t src_repeat)
      : dstStride(dst_block), srcStride(src_block), dstRepeatSize(dst_repeat), srcRepeatSize(src_repeat) {}

  uint16_t dstStride = 0, srcStride = 0, dstRepeatSize = 8, srcRepeatSize = 8;
};

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::Mask mask,
                           int64_t repeats, const CopyRepeatParams& strides) {
  CANNERY_SIM_REQUIRE_OP(Copy, T, kCopy);
  sim::Elementwise({"Copy", sim::Op::kCopy, mask.Over<sizeof(T), kSetMask>(repeats),
                    sim::Tensor(dst, strides.dstStride, strides.dstRepeatSize),
                    sim::Tensor(src, strides.srcStride, strides.srcRepeatSize)});
}

}  // namespace AscendC
