#pragma once

#include "machine/core.h"

namespace cannery::sim {

inline Core& EnterSync(const char* name) {
  Core& core = Core::Enter(name);
  core.SpendScalar(core.costs.call_issue);
  return core;
}

}  // namespace cannery::sim
