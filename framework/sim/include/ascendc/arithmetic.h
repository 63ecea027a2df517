// The lane-by-lane calls of the instruction table, each in its count form and its mask, repeat and stride
// form.
#pragma once

#include "operands.h"

namespace cannery::sim {

// Whether products of two Source values may be added to a Sum.
template <typename Sum, typename Source>
constexpr bool kAddsTo =
    std::is_same_v<Sum, Source> || (kTypeOf<Sum> == Type::kF32 && kTypeOf<Source> == Type::kF16);

// The 950 converts a scalar to the tensor's type. Elsewhere the two types must agree.
#if __NPU_ARCH__ == 3510
template <typename T>
using ScalarFor = std::enable_if_t<true, T>;
#else
template <typename T>
using ScalarFor = T;
#endif

template <Op kOp, typename To, typename From>
constexpr bool kNarrowsTo = kTypes<To> & (kTypeOf<From> == Type::kF32 ? kHalf
                                          : kOp == Op::kMulCast       ? kIntegers8
                                                                      : kInt8);

}  // namespace cannery::sim

// Takes the brackets off a list of macro arguments.
#define CANNERY_SIM_UNWRAP(...) __VA_ARGS__

// The forms that the table names. T is the type of dst and U that of the sources; Lane is the wider of them.
// clang-format off
#define CANNERY_SIM_FORM_OWN(Name)

// A kernel may take a call's address, which needs an overload with the vendor's exact parameters. A plain call
// cannot deduce Void, so it never picks these. It picks the forms below, whose wider `repeats` lets the
// simulator report a number above 255.
#define CANNERY_SIM_ADDRESSABLE(Name, sources, Strides, ...)                                                  \
  template <typename T, typename Void>                                                                        \
  Void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP sources, const int32_t& count) {                    \
    Name(dst, __VA_ARGS__, count);                                                                            \
  }                                                                                                           \
  template <typename T, bool kSetMask = true, typename Void>                                                  \
  Void Name(const LocalTensor<T>& dst, CANNERY_SIM_UNWRAP sources, uint64_t mask, uint8_t repeats,            \
            const Strides& strides) {                                                                         \
    Name<T, kSetMask>(dst, __VA_ARGS__, mask, repeats, strides);                                              \
  }

#define CANNERY_SIM_FORM_UNARY(Name)                                                                          \
  template <typename T>                                                                                       \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {           \
    CANNERY_SIM_REQUIRE_OP(Name, T, k##Name);                                                                 \
    sim::Elementwise({#Name, sim::Op::k##Name, sim::Count(count), sim::Tensor(dst), sim::Tensor(src)});       \
  }                                                                                                           \
  template <typename T, bool kSetMask = true>                                                                 \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, sim::Mask mask,            \
                             int64_t repeats, const UnaryRepeatParams& strides) {                             \
    CANNERY_SIM_REQUIRE_OP(Name, T, k##Name);                                                                 \
    sim::Elementwise({#Name, sim::Op::k##Name, mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST,      \
                      CANNERY_SIM_SRC});                                                                      \
  }                                                                                                           \
  CANNERY_SIM_ADDRESSABLE(Name, (const LocalTensor<T>& src), UnaryRepeatParams, src)

#define CANNERY_SIM_TWO_STRIDED(Name, U, Lane, types_agree, ...)                                              \
  template <__VA_ARGS__, bool kSetMask = true>                                                                \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                           \
                             const LocalTensor<U>& src1, sim::Mask mask, int64_t repeats,                     \
                             const BinaryRepeatParams& strides) {                                             \
    CANNERY_SIM_REQUIRE_OP(Name, U, k##Name);                                                                 \
    static_assert(types_agree, #Name " cannot mix these types");                                              \
    sim::Elementwise({#Name, sim::Op::k##Name, mask.Over<sizeof(Lane), kSetMask>(repeats), CANNERY_SIM_DST,   \
                      CANNERY_SIM_SRC0, CANNERY_SIM_SRC1});                                                   \
  }

#define CANNERY_SIM_TWO(Name, U, Lane, types_agree, ...)                                                      \
  CANNERY_SIM_TWO_STRIDED(Name, U, Lane, types_agree, __VA_ARGS__)                                            \
  template <__VA_ARGS__>                                                                                      \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0,                           \
                             const LocalTensor<U>& src1, int32_t count) {                                     \
    CANNERY_SIM_REQUIRE_OP(Name, U, k##Name);                                                                 \
    static_assert(types_agree, #Name " cannot mix these types");                                              \
    sim::Elementwise({#Name, sim::Op::k##Name, sim::Count(count), sim::Tensor(dst), sim::Tensor(src0),        \
                      sim::Tensor(src1)});                                                                    \
  }

#define CANNERY_SIM_FORM_BINARY(Name)                                                                         \
  CANNERY_SIM_TWO(Name, T, T, true, typename T)                                                               \
  CANNERY_SIM_ADDRESSABLE(Name, (const LocalTensor<T>& src0, const LocalTensor<T>& src1), BinaryRepeatParams, src0, src1)
#define CANNERY_SIM_FORM_BINARY_WIDENING(Name) CANNERY_SIM_TWO(Name, U, T, (sim::kAddsTo<T, U>), typename T, typename U)
#define CANNERY_SIM_FORM_NARROWING(Name) \
  CANNERY_SIM_TWO(Name, U, U, (sim::kNarrowsTo<sim::Op::k##Name, T, U>), typename T, typename U)

// The 910's count form takes tensors of any type, and works on `count` lanes of 16 bits.
#define CANNERY_SIM_FORM_BITWISE(Name)                                                                        \
  CANNERY_SIM_TWO_STRIDED(Name, T, T, true, typename T)                                                       \
  template <typename T>                                                                                       \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0,                           \
                             const LocalTensor<T>& src1, int32_t count) {                                     \
    using Lane = std::conditional_t<sim::kIs310p || sim::kIs950, T, uint16_t>;                                \
    CANNERY_SIM_REQUIRE_OP(Name, Lane, k##Name);                                                              \
    sim::Elementwise({#Name, sim::Op::k##Name, sim::Count(count), sim::TensorAs<Lane>(dst),                   \
                      sim::TensorAs<Lane>(src0), sim::TensorAs<Lane>(src1)});                                 \
  }

#define CANNERY_SIM_WITH_SCALAR(Name, U, ...)                                                                 \
  template <__VA_ARGS__, bool kSetMask = true>                                                                \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src,                            \
                             sim::ScalarFor<U> scalar, int32_t count) {                                       \
    CANNERY_SIM_REQUIRE_OP(Name, T, k##Name);                                                                 \
    static_assert(sim::kAddsTo<T, U>, #Name " cannot mix these types");                                       \
    sim::Elementwise({#Name, sim::Op::k##Name, sim::Count<kSetMask>(count), sim::Tensor(dst),                 \
                      sim::Tensor(src), sim::Immediate(scalar)});                                             \
  }                                                                                                           \
  template <__VA_ARGS__, bool kSetMask = true>                                                                \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, sim::ScalarFor<U> scalar,  \
                             sim::Mask mask, int64_t repeats, const UnaryRepeatParams& strides) {             \
    CANNERY_SIM_REQUIRE_OP(Name, T, k##Name);                                                                 \
    static_assert(sim::kAddsTo<T, U>, #Name " cannot mix these types");                                       \
    sim::Elementwise({#Name, sim::Op::k##Name, mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST,      \
                      CANNERY_SIM_SRC, sim::Immediate(scalar)});                                              \
  }

#define CANNERY_SIM_FORM_SCALAR(Name)                                                                         \
  CANNERY_SIM_WITH_SCALAR(Name, T, typename T)                                                                \
  CANNERY_SIM_ADDRESSABLE(Name, (const LocalTensor<T>& src, const T& scalar), UnaryRepeatParams, src, scalar)
#define CANNERY_SIM_FORM_SCALAR_WIDENING(Name) CANNERY_SIM_WITH_SCALAR(Name, U, typename T, typename U)

#define CANNERY_SIM_FORM_SCALAR_EITHER_SIDE(Name)                                                             \
  CANNERY_SIM_FORM_SCALAR(Name)                                                                               \
  template <typename T>                                                                                       \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, T scalar, const LocalTensor<T>& src, int32_t count) { \
    CANNERY_SIM_REQUIRE_OP(Name, T, k##Name);                                                                 \
    sim::Elementwise({#Name, sim::Op::k##Name, sim::Count(count), sim::Tensor(dst), sim::Immediate(scalar),   \
                      sim::Tensor(src)});                                                                     \
  }
// clang-format on

namespace AscendC {

#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) CANNERY_SIM_FORM_##form(name)
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost)
#include "instruction_table.inc"

// The calls whose form is their own.

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, T distance,
                                 sim::Mask mask, int64_t repeats, const UnaryRepeatParams& strides,
                                 bool rounds) {
  CANNERY_SIM_REQUIRE_OP(ShiftRight, T, kShiftRight);
  const bool is_rounded = rounds && (sim::kTypes<T> & sim::SupportedTypes(sim::Op::kShiftRightRounded));
  sim::Elementwise({"ShiftRight", is_rounded ? sim::Op::kShiftRightRounded : sim::Op::kShiftRight,
                    mask.Over<sizeof(T), kSetMask>(repeats), CANNERY_SIM_DST, CANNERY_SIM_SRC,
                    sim::Immediate(distance)});
}

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void Duplicate(const LocalTensor<T>& dst, T scalar, sim::Mask mask, int64_t repeats,
                                uint16_t block_stride, uint8_t repeat_stride) {
  CANNERY_SIM_REQUIRE_OP(Duplicate, T, kDuplicate);
  sim::Elementwise({"Duplicate", sim::Op::kDuplicate, mask.Over<sizeof(T), kSetMask>(repeats),
                    sim::Tensor(dst, block_stride, repeat_stride), sim::Immediate(scalar)});
}

template <typename T>
CANNERY_SIM_CALL void Duplicate(const LocalTensor<T>& dst, T scalar, int32_t count) {
  CANNERY_SIM_REQUIRE_OP(Duplicate, sim::Stored<T>, kDuplicate);
  sim::Elementwise({"Duplicate", sim::Op::kDuplicate, sim::Count(count), sim::TensorAs<sim::Stored<T>>(dst),
                    sim::Immediate<sim::Stored<T>>(scalar)});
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

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  CANNERY_SIM_REQUIRE(Copy with a count, T, sim::OnThisChip(sim::Only950(sim::kAnyType)));
  sim::Elementwise({"Copy", sim::Op::kCopy, sim::Count(count), sim::Tensor(dst), sim::Tensor(src)});
}

}  // namespace AscendC
