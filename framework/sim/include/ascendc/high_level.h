// The high-level calls, which the device expands to chains of basic ones, and the operators on tensors.
#pragma once

#include "arithmetic.h"

namespace AscendC {

// Each takes dst and src, then a temporary buffer, a count, both or neither.
#define CANNERY_SIM_FUNCTION(Name)                                                             \
  template <typename T, bool kReuseSource = false>                                             \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,             \
                             const LocalTensor<uint8_t>& scratch, uint32_t count) {            \
    CANNERY_SIM_REQUIRE(Name, T, sim::kFloats);                                                \
    sim::Evaluate({#Name, sim::Tensor(dst), sim::Tensor(src), scratch.SimRef(), kReuseSource}, \
                  sim::Function::k##Name, count);                                              \
  }                                                                                            \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                              \
            const LocalTensor<uint8_t>& scratch = {}) {                                        \
    Name<T, kReuseSource>(dst, src, scratch, src.GetSize());                                   \
  }                                                                                            \
  template <typename T, bool kReuseSource = false>                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {            \
    Name<T, kReuseSource>(dst, src, {}, count);                                                \
  }

CANNERY_SIM_FUNCTION(Sin)
CANNERY_SIM_FUNCTION(Cos)
CANNERY_SIM_FUNCTION(Atan)
CANNERY_SIM_FUNCTION(Sign)
#undef CANNERY_SIM_FUNCTION

#define CANNERY_SIM_BROADCAST(Name)                                                                    \
  template <typename T, int32_t kRank, int32_t kAxis, bool kReuseSource = false>                       \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* to, \
                             const uint32_t* from, const LocalTensor<uint8_t>& scratch = {}) {         \
    static_assert((sizeof(T) == 2 || sizeof(T) == 4) && !sim::kIs310p,                                 \
                  "the simulator broadcasts 16-bit and 32-bit types, and not on ascend310p");          \
    static_assert(kRank >= 1 && kRank <= 2 && kAxis >= 0 && kAxis < kRank, "one or two dimensions");   \
    sim::Spread({#Name, sim::Tensor(dst), sim::Tensor(src), scratch.SimRef(), kReuseSource},           \
                {kRank == 2 ? to[0] : 1, to[kRank - 1]}, {kRank == 2 ? from[0] : 1, from[kRank - 1]},  \
                kAxis == kRank - 1);                                                                   \
  }

CANNERY_SIM_BROADCAST(BroadCast)
CANNERY_SIM_BROADCAST(Broadcast)
#undef CANNERY_SIM_BROADCAST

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
