// The column `traits` of the instruction table.
#pragma once

#include "ascendc/instructions.h"

namespace cannery::sim {

enum Trait : uint32_t {
  kPlain = 0,
  kAccumulates = 1 << 0,  // dst may be src1 with a repeat stride of 0
  kReadsDst = 1 << 1,
  kFlushesOn950 = 1 << 2,      // subnormal sources and results become 0
  kOneUlpOff = 1 << 3,         // the hardware's result is not always correctly rounded
  kStridesAnyWidth = 1 << 4,   // 8-bit and 64-bit operands have the form with strides too
  kRateHasConflicts = 1 << 5,  // the rate was measured with whatever bank conflicts the instruction has
  kChangesType = 1 << 6,       // the mask counts lanes of the wider type
  kConverts = kChangesType | kStridesAnyWidth,
  kIrregular = kRateHasConflicts | kStridesAnyWidth,
};

constexpr uint32_t kInstructionTraits[] = {
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) traits,
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) traits,
#include "ascendc/instruction_table.inc"
};

constexpr bool Has(Op op, Trait trait) { return (kInstructionTraits[static_cast<int>(op)] & trait) != 0; }

}  // namespace cannery::sim
