// A thread that frees what finished launches have kept alive. To free a storage can take the GIL, which
// torch_npu's own threads must never ask for: callers that hold it wait for them, and they outlive Python.
#pragma once

#include <memory>

namespace cannery {

// Never waits for anything to be freed.
void HandToReaper(std::shared_ptr<void> garbage);

// From here on nothing is freed, since asking for the GIL while Python shuts down aborts the process. Waits
// for what is being freed, so the caller must not hold the GIL.
extern "C" __attribute__((visibility("default"))) void cannery_stop_reaper();

}  // namespace cannery
