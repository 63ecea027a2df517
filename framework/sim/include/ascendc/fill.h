// Calls that make values from nothing.
#pragma once

#include "compound_calls.h"
#include "operands.h"

namespace AscendC {

template <typename T>
CANNERY_SIM_CALL void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count) {
  CANNERY_SIM_REQUIRE_OP(CreateVecIndex, T, kAdds);
  sim::CountUp({"CreateVecIndex", sim::Op::kAdds, sim::Count(count), sim::Tensor(dst), sim::Immediate(first),
                sim::Immediate(1)},
               false);
}

template <typename T>
CANNERY_SIM_CALL void CreateVecIndex(LocalTensor<T> dst, const T& first, uint64_t lanes, uint8_t repeats,
                                     uint16_t block_stride, uint8_t repeat_stride) {
  CANNERY_SIM_REQUIRE_OP(CreateVecIndex, T, kAdds);
  sim::CountUp({"CreateVecIndex", sim::Op::kAdds, sim::Mask(lanes).Over<sizeof(T)>(repeats),
                sim::Tensor(dst, block_stride, repeat_stride), sim::Immediate(first), sim::Immediate(1)},
               false);
}

// Before the 950, a count beyond one block is rounded up to whole blocks.
#define CANNERY_SIM_ARANGE(Name)                                                                     \
  template <typename T>                                                                              \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, T first, T step, int32_t count) {            \
    CANNERY_SIM_REQUIRE(Name, T, sim::OnThisChip(sim::Everywhere(sim::kSignedWords, sim::kInt64)));  \
    sim::CountUp({#Name, sim::Op::kAdds, sim::Count(count), sim::Tensor(dst), sim::Immediate(first), \
                  sim::Immediate(step)},                                                             \
                 !sim::kIs950);                                                                      \
  }

CANNERY_SIM_ARANGE(Arange)
CANNERY_SIM_ARANGE(ArithProgression)
#undef CANNERY_SIM_ARANGE

// These three overwrite the start of the UB that the TPipe has not given out yet.
template <typename T>
CANNERY_SIM_CALL void InitOutput(GlobalTensor<T> dst, uint32_t count, T value = 0) {
  CANNERY_SIM_REQUIRE(InitOutput, T, sim::kIs310p ? 0 : sim::SupportedTypes(sim::Op::kDuplicate));
  sim::FillGm("InitOutput", dst.SimData(), count, sim::Immediate(value), MAX_REPEAT_TIMES * ONE_BLK_SIZE,
              false);
}

#define CANNERY_SIM_FILL(Name)                                                                               \
  template <typename T>                                                                                      \
  CANNERY_SIM_CALL void Name(GlobalTensor<T>& dst, uint64_t count, T value) {                                \
    CANNERY_SIM_REQUIRE_OP(Name, T, kDuplicate);                                                             \
    sim::FillGm(#Name, dst.SimData(), count, sim::Immediate(value), MAX_REPEAT_TIMES * ONE_REPEAT_BYTE_SIZE, \
                true);                                                                                       \
  }

CANNERY_SIM_FILL(Fill)
CANNERY_SIM_FILL(InitGlobalMemory)
#undef CANNERY_SIM_FILL

}  // namespace AscendC
