// Ctrl-C. Launches run inside a synchronisation, where Python cannot act on a signal.
#pragma once

#include <cstdint>

#include "stream.h"

namespace cannery::npu {

// Starts counting SIGINT, which still reaches the handler that the process has.
void WatchForInterrupts();

uint64_t InterruptCount();

// While the result runs, Interrupted() tells whether SIGINT has come since this call.
Task NoticingInterrupts(Task task);
bool Interrupted();

bool OnMainThread();

}  // namespace cannery::npu
