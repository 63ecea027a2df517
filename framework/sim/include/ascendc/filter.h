// Select with a mask of bytes, and DropOut.
#pragma once

#include "functions.h"

namespace AscendC {

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0, srcLastAxis = 0, maskLastAxis = 0;
};

// src0 is taken where the mask is 0.
#define CANNERY_SIM_SELECT_BY_BYTES(Name)                                                          \
  template <typename T, typename U, bool kReuseMask = true>                                        \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, sim::TensorOrScalar<T> src0,               \
                             sim::TensorOrScalar<T> src1, const LocalTensor<U>& mask,              \
                             const sim::Temporaries&, const SelectWithBytesMaskShapeInfo& shape) { \
    CANNERY_SIM_REQUIRE(Name with a mask of bytes, T, sim::kFloats);                               \
    sim::SelectByMask(                                                                             \
        {#Name, sim::Tensor(dst), sim::Tensor(dst), {}, {shape.firstAxis, shape.srcLastAxis}},     \
        {src0.operand, src1.operand, sim::TensorAs<sim::Stored<U>>(mask), shape.maskLastAxis});    \
  }

CANNERY_SIM_SELECT_BY_BYTES(Select)
CANNERY_SIM_SELECT_BY_BYTES(SelectWithBytesMask)
#undef CANNERY_SIM_SELECT_BY_BYTES

// Modes 1 and 2 take a byte for each element, and 3 and 4 a bit. In mode 0, a mask with shorter rows holds
// bits.
template <typename T, bool kInitBitMode = false, uint32_t kMode = 0>
CANNERY_SIM_CALL void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint8_t>& mask, float kept_share,
                              const DropOutShapeInfo& shape) {
  CANNERY_SIM_REQUIRE(DropOut, T, sim::OnThisChip(sim::Everywhere(sim::kFloats, sim::kBfloat16)));
  sim::SelectByMask({"DropOut", sim::Tensor(dst), sim::Tensor(src), {}, {shape.firstAxis, shape.srcLastAxis}},
                    {sim::Immediate(T(0)), sim::Tensor(src), sim::Tensor(mask), shape.maskLastAxis,
                     kMode == 0 ? shape.maskLastAxis < shape.srcLastAxis : kMode >= 3, 1 / kept_share});
}

template <typename T, bool kInitBitMode = false, uint32_t kMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             const sim::Temporaries&, float kept_share, const DropOutShapeInfo& shape) {
  DropOut<T, kInitBitMode, kMode>(dst, src, mask, kept_share, shape);
}

}  // namespace AscendC
