// Comparisons that make bit masks, and selection by them.
#pragma once

#include "operands.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace cannery::sim {

constexpr Operand kCompareRegister = {Operand::kCompareRegister, Type::kU8, {}};

template <typename T>
CANNERY_SIM_INLINE void IssueCompare(const char* name, const Extent& extent, const Operand& dst,
                                     const Operand& src0, const Operand& src1, AscendC::CMPMODE mode) {
  CANNERY_SIM_REQUIRE_OP(Compare, T, kCompare);
  CompareLanes({name, Op::kCompare, extent, dst, src0, src1}, static_cast<Relation>(mode));
}

template <typename T>
CANNERY_SIM_INLINE void IssueSelect(const Extent& extent, const Operand& dst, const Operand& bits,
                                    const Operand& src0, const Operand& src1, AscendC::SELMODE mode) {
  CANNERY_SIM_REQUIRE_OP(Select, T, kSelect);
  SelectLanes({"Select", Op::kSelect, extent, dst, src0, src1}, bits, static_cast<Selection>(mode));
}

}  // namespace cannery::sim

namespace AscendC {

template <typename T, typename U>
CANNERY_SIM_CALL void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                              const LocalTensor<T>& src1, CMPMODE mode, uint32_t count) {
  sim::IssueCompare<T>("Compare", sim::Count(count), sim::Tensor(dst), sim::Tensor(src0), sim::Tensor(src1),
                       mode);
}

template <typename T, typename U, bool kSetMask = true>
CANNERY_SIM_CALL void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0,
                              const LocalTensor<T>& src1, CMPMODE mode, sim::Mask mask, int64_t repeats,
                              const BinaryRepeatParams& strides) {
  sim::IssueCompare<T>("Compare", mask.Over<sizeof(T), kSetMask>(repeats), sim::Tensor(dst), CANNERY_SIM_SRC0,
                       CANNERY_SIM_SRC1, mode);
}

template <typename T, bool kSetMask = true>
CANNERY_SIM_CALL void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
                              sim::Mask mask, const BinaryRepeatParams& strides) {
  sim::IssueCompare<T>("Compare", mask.Over<sizeof(T), kSetMask>(1), sim::kCompareRegister, CANNERY_SIM_SRC0,
                       CANNERY_SIM_SRC1, mode);
}

#define CANNERY_SIM_COMPARE_SCALAR(Name)                                                                    \
  template <typename T, typename U>                                                                         \
  CANNERY_SIM_CALL void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode,  \
                             uint32_t count) {                                                              \
    sim::IssueCompare<T>(#Name, sim::Count(count), sim::Tensor(dst), sim::Tensor(src),                      \
                         sim::Immediate(scalar), mode);                                                     \
  }                                                                                                         \
  template <typename T, typename U, bool kSetMask = true>                                                   \
  CANNERY_SIM_CALL void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, T scalar, CMPMODE mode,  \
                             sim::Mask mask, int64_t repeats, const UnaryRepeatParams& strides) {           \
    sim::IssueCompare<T>(#Name, mask.Over<sizeof(T), kSetMask>(repeats), sim::Tensor(dst), CANNERY_SIM_SRC, \
                         sim::Immediate(scalar), mode);                                                     \
  }

CANNERY_SIM_COMPARE_SCALAR(CompareScalar)
CANNERY_SIM_COMPARE_SCALAR(Compares)
#undef CANNERY_SIM_COMPARE_SCALAR

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
  sim::LoadCompareRegister(src.SimRef());
}

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
  sim::StoreCompareRegister(dst.SimRef());
}

template <typename T, typename U>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE mode,
                             uint32_t count) {
  sim::IssueSelect<T>(sim::Count(count), sim::Tensor(dst), sim::Tensor(bits), sim::Tensor(src0),
                      sim::Tensor(src1), mode);
}

template <typename T, typename U>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                             const LocalTensor<T>& src0, T scalar, SELMODE mode, uint32_t count) {
  sim::IssueSelect<T>(sim::Count(count), sim::Tensor(dst), sim::Tensor(bits), sim::Tensor(src0),
                      sim::Immediate(scalar), mode);
}

// Before the 950, the forms that take a mask always set it.
template <typename T, typename U, bool kSetMask = true>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                             const LocalTensor<T>& src0, const LocalTensor<T>& src1, SELMODE mode,
                             sim::Mask mask, int64_t repeats, const BinaryRepeatParams& strides) {
  sim::IssueSelect<T>(mask.Over<sizeof(T), (kSetMask || !sim::kIs950)>(repeats), CANNERY_SIM_DST,
                      sim::Tensor(bits), CANNERY_SIM_SRC0, CANNERY_SIM_SRC1, mode);
}

template <typename T, typename U, bool kSetMask = true>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                             const LocalTensor<T>& src0, T scalar, SELMODE mode, sim::Mask mask,
                             int64_t repeats, const BinaryRepeatParams& strides) {
  sim::IssueSelect<T>(mask.Over<sizeof(T), (kSetMask || !sim::kIs950)>(repeats), CANNERY_SIM_DST,
                      sim::Tensor(bits), CANNERY_SIM_SRC0, sim::Immediate(scalar), mode);
}

// The compare register holds the bits (mode 0) or their address (mode 2).
template <typename T, SELMODE kMode>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                             const LocalTensor<T>& src1, int64_t repeats, const BinaryRepeatParams& strides) {
  sim::IssueSelect<T>(sim::Repeats(repeats), CANNERY_SIM_DST, sim::kCompareRegister, CANNERY_SIM_SRC0,
                      CANNERY_SIM_SRC1, kMode);
}

// The compare register holds the scalar.
template <typename T, typename U>
CANNERY_SIM_CALL void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits,
                             const LocalTensor<T>& src0, int64_t repeats, const BinaryRepeatParams& strides) {
  sim::IssueSelect<T>(sim::Repeats(repeats), CANNERY_SIM_DST, sim::Tensor(bits), CANNERY_SIM_SRC0,
                      sim::kCompareRegister, SELMODE::VSEL_TENSOR_SCALAR_MODE);
}

}  // namespace AscendC
