// Broadcast, under its new and its old name.
#pragma once

#include "functions.h"

namespace AscendC {

#define CANNERY_SIM_BROADCAST(Name)                                                                          \
  template <typename T, int32_t kRank, int32_t kAxis, bool kReuseSource = false>                             \
  CANNERY_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* to,       \
                             const uint32_t* from, const sim::Temporaries& temporaries = {}) {               \
    CANNERY_SIM_REQUIRE(Name, T,                                                                             \
                        sim::OnThisChip(sim::Everywhere(sim::kAnyType & ~sim::kIntegers64, sim::kAnyType))); \
    static_assert(kRank >= 1 && kRank <= 2 && kAxis >= 0 && kAxis < kRank, "one or two dimensions");         \
    sim::Spread({#Name,                                                                                      \
                 sim::Tensor(dst),                                                                           \
                 sim::Tensor(src),                                                                           \
                 temporaries.SimRef(),                                                                       \
                 {kRank == 2 ? to[0] : 1, to[kRank - 1]}},                                                   \
                {kRank == 2 ? from[0] : 1, from[kRank - 1]}, kAxis == kRank - 1);                            \
  }

CANNERY_SIM_BROADCAST(BroadCast)
CANNERY_SIM_BROADCAST(Broadcast)
#undef CANNERY_SIM_BROADCAST

}  // namespace AscendC
