#pragma once

#include <acl/acl.h>

#include <chrono>
#include <functional>

namespace cannery::npu {

using Milliseconds = std::chrono::duration<double, std::milli>;

// Returns its modelled duration. What it throws is reported by the synchronisation that made it run.
using Task = std::function<Milliseconds()>;

// Queues `task` on a stream of the current device. It runs as late as the stream's order allows. A stream
// that is being captured adds it to the graph instead.
void Defer(aclrtStream stream, Task task);

}  // namespace cannery::npu
