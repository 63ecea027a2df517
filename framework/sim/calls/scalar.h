// The scalar unit's accesses to memory. These check and time an access, which the caller then carries out.
#pragma once

#include "machine/core.h"

namespace cannery::sim {

void AccessUb(Core& core, uint32_t address, uint32_t bytes, bool writes);
enum class Route : uint8_t { kCached, kDirect, kAtomic };
// False if the bytes lie outside the arguments.
bool AccessGm(Core& core, const void* pointer, size_t bytes, bool writes, Route route = Route::kCached);

}  // namespace cannery::sim
