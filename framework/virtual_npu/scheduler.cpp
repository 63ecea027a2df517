#include "scheduler.h"

#include "device.h"
#include "interrupt.h"

namespace cannery::npu {

// Never destroyed: torch_npu synchronises while the process exits.
Scheduler& scheduler = *new Scheduler;

Stream& StreamAt(aclrtStream handle) {
  if (handle == nullptr) throw Error(ACL_ERROR_RT_PARAM_INVALID, "the virtual NPU has no default stream");
  return *static_cast<Stream*>(handle);
}

void Append(Stream& stream, Task task) {
  if (stream.device != CurrentDevice()) {
    throw Error(ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to device " + std::to_string(stream.device) +
                                                 ", which is not the current device");
  }
  if (stream.capture) {
    stream.capture->tasks.push_back(std::move(task));
  } else {
    stream.pending.push_back(NoticingInterrupts(std::move(task)));
  }
}

}  // namespace cannery::npu
