// Planning a launch from Python.
#pragma once

#include "framework/cann_host/planner.h"
#include "framework/common/packed_call.h"

namespace cannery::host {

// Mirrored in cannery/_runtime/native.py. `tiling` lasts until the thread plans again.
struct PackedPlan {
  const char* tiling;
  uint64_t tiling_bytes;
  uint64_t blocks;
  uint64_t tiling_key;
  uint64_t workspace_bytes;
};

template <class Call>
Outcome PlanPacked(const char* packed, const char* soc, PackedPlan* result) {
  return WithPackedCall<Call>(packed, [&](Call& call) {
    static thread_local LaunchPlan plan;
    plan = LaunchPlan();
    const Status status = PlanLaunch(call, soc, plan);
    *result = {plan.tiling.data(), plan.tiling.size(), plan.blocks, plan.tiling_key, plan.workspace_bytes};
    return status;
  });
}

}  // namespace cannery::host
