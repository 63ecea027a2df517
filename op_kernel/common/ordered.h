// Vector calls that first wait for all earlier vector work.
//
// A kernel that is built without automatic sync writes ordered::Cast(...) for AscendC::Cast(...). It uses the
// bare call only for one that shares no tile, other than sources, with the calls since the last wait. Such
// calls overlap their start-ups. docs/sync.md has the rules.
#pragma once

#include "kernel_operator.h"

namespace cannery {

// The next vector call waits until all earlier ones have finished.
__aicore__ inline void WaitForVector() { AscendC::PipeBarrier<PIPE_V>(); }

// Add a line here for any further call that a kernel needs.
namespace ordered {

#define CANNERY_ORDERED(Call)                             \
  template <class... Arguments>                           \
  __aicore__ inline void Call(Arguments&&... arguments) { \
    WaitForVector();                                      \
    AscendC::Call(arguments...);                          \
  }

CANNERY_ORDERED(Abs)
CANNERY_ORDERED(Add)
CANNERY_ORDERED(Adds)
CANNERY_ORDERED(And)
CANNERY_ORDERED(BlockReduceMin)
CANNERY_ORDERED(BlockReduceSum)
CANNERY_ORDERED(Cast)
CANNERY_ORDERED(CompareScalar)
CANNERY_ORDERED(Duplicate)
CANNERY_ORDERED(Gather)
CANNERY_ORDERED(GatherMask)
CANNERY_ORDERED(Max)
CANNERY_ORDERED(Maxs)
CANNERY_ORDERED(Min)
CANNERY_ORDERED(Mins)
CANNERY_ORDERED(Mul)
CANNERY_ORDERED(Muls)
CANNERY_ORDERED(Not)
CANNERY_ORDERED(Or)
CANNERY_ORDERED(PairReduceSum)
CANNERY_ORDERED(Select)
CANNERY_ORDERED(Sub)
CANNERY_ORDERED(WholeReduceMax)
CANNERY_ORDERED(DataCopy)  // From UB to UB, which is vector work.
#if __NPU_ARCH__ != 2002   // ascend310p lacks these.
CANNERY_ORDERED(MrgSort)
CANNERY_ORDERED(ShiftRight)
CANNERY_ORDERED(Sort32)
#endif
#undef CANNERY_ORDERED

}  // namespace ordered
}  // namespace cannery
