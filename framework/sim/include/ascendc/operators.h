// Operators between whole tensors.
#pragma once

#include "arithmetic.h"
#include "compare_select.h"

namespace AscendC {

// `dst = src0 + src1` works on the whole of dst.
#define CANNERY_SIM_OPERATOR(symbol, Name)                                                               \
  template <typename T>                                                                                  \
  sim::Pending<LocalTensor<T>> operator symbol(const LocalTensor<T>& src0, const LocalTensor<T>& src1) { \
    return {Name<T>, src0, src1};                                                                        \
  }

CANNERY_SIM_OPERATOR(+, Add)
CANNERY_SIM_OPERATOR(-, Sub)
CANNERY_SIM_OPERATOR(*, Mul)
CANNERY_SIM_OPERATOR(/, Div)
CANNERY_SIM_OPERATOR(&, And)
CANNERY_SIM_OPERATOR(|, Or)
#undef CANNERY_SIM_OPERATOR

}  // namespace AscendC
