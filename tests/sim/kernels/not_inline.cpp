// Two vector calls that depend on each other, in functions that are declared in different ways.
#include "kernel_operator.h"

using Tensor = AscendC::LocalTensor<float>;

#define TWO_STEPS(x) AscendC::Duplicate(x, 1.0f, 8), AscendC::Abs(x, x, 8)

__aicore__ inline void Inline(Tensor x) { TWO_STEPS(x); }
__aicore__ void Plain(Tensor x) { TWO_STEPS(x); }
__aicore__ void CallsInline(Tensor x) { Inline(x); }

struct Members {
  __aicore__ inline void DeclaredInline(Tensor x);
  __aicore__ void DefinedInline(Tensor x);
  __aicore__ void InClass(Tensor x) { TWO_STEPS(x); }
};

__aicore__ void Members::DeclaredInline(Tensor x) { TWO_STEPS(x); }
__aicore__ inline void Members::DefinedInline(Tensor x) { TWO_STEPS(x); }

extern "C" __global__ __aicore__ void not_inline(int choice) {
  const Tensor x(AscendC::TPosition::VECCALC, 0, 8);
  if (choice == 0) Inline(x);
  if (choice == 1) Members().DeclaredInline(x);
  if (choice == 2) Members().DefinedInline(x);
  if (choice == 3) Plain(x);
  if (choice == 4) CallsInline(x);
  if (choice == 5) Members().InClass(x);
}
