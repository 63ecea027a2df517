// Operators between whole tensors.
#pragma once

#include "arithmetic.h"
#include "compare_select.h"

// `dst = src0 + src1` works on the whole of dst, and `dst = src0 < src1` on the whole of src0.
#define CANNERY_SIM_OPERATOR(symbol, Name, call)                                                  \
  namespace cannery::sim {                                                                        \
  struct Name##Operator {                                                                         \
    template <typename Dst, typename Source>                                                      \
    static void Run(const Dst& dst, const Source& src0, const Source& src1) {                     \
      AscendC::call;                                                                              \
    }                                                                                             \
  };                                                                                              \
  }                                                                                               \
  namespace AscendC {                                                                             \
  template <typename T>                                                                           \
  sim::Pending<sim::Name##Operator, LocalTensor<T>> operator symbol(const LocalTensor<T>& src0,   \
                                                                    const LocalTensor<T>& src1) { \
    return {src0, src1};                                                                          \
  }                                                                                               \
  }
#define CANNERY_SIM_ARITHMETIC(symbol, Name) \
  CANNERY_SIM_OPERATOR(symbol, Name, Name(dst, src0, src1, dst.GetSize()))
#define CANNERY_SIM_COMPARISON(symbol, Name) \
  CANNERY_SIM_OPERATOR(symbol, Name, Compare(dst, src0, src1, AscendC::CMPMODE::Name, src0.GetSize()))

CANNERY_SIM_ARITHMETIC(+, Add)
CANNERY_SIM_ARITHMETIC(-, Sub)
CANNERY_SIM_ARITHMETIC(*, Mul)
CANNERY_SIM_ARITHMETIC(/, Div)
CANNERY_SIM_ARITHMETIC(&, And)
CANNERY_SIM_ARITHMETIC(|, Or)
CANNERY_SIM_COMPARISON(<, LT)
CANNERY_SIM_COMPARISON(>, GT)
CANNERY_SIM_COMPARISON(==, EQ)
CANNERY_SIM_COMPARISON(<=, LE)
CANNERY_SIM_COMPARISON(>=, GE)
CANNERY_SIM_COMPARISON(!=, NE)
#undef CANNERY_SIM_COMPARISON
#undef CANNERY_SIM_ARITHMETIC
#undef CANNERY_SIM_OPERATOR
