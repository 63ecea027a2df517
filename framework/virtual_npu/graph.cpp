// Capture and replay, as torch.npu.NPUGraph uses them. A graph keeps addresses, and none of the memory.
#include "graph.h"

#include <map>
#include <utility>

#include "scheduler.h"

namespace cannery::npu {
namespace {

// By handle. Never destroyed: torch_npu destroys graphs while the process exits.
auto& graphs = *new std::map<aclmdlRI, std::shared_ptr<Graph>>;

thread_local aclmdlRICaptureMode thread_mode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

}  // namespace

void RequireNoCapture(const std::string& what) {
  if (thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return;
  const std::lock_guard lock(scheduler.mutex);
  for (const auto& [handle, graph] : graphs) {
    if (graph->capturing && graph->forbids_blocking_calls) {
      throw Error(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, what + " is not allowed while a graph is captured");
    }
  }
}

extern "C" {

aclError aclmdlRICaptureBegin(aclrtStream handle, aclmdlRICaptureMode mode) {
  return Locked([&] {
    Stream& stream = StreamAt(handle);
    if (stream.capture) throw Error(ACL_ERROR_RT_STREAM_CAPTURED, "the stream is already being captured");
    stream.capture = std::make_shared<Graph>();
    stream.capture->forbids_blocking_calls = mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
    graphs[stream.capture.get()] = stream.capture;
  });
}

aclError aclmdlRICaptureGetInfo(aclrtStream handle, aclmdlRICaptureStatus* status, aclmdlRI* graph) {
  return Locked([&] {
    Graph* capture = StreamAt(handle).capture.get();
    if (status) *status = capture ? ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (graph) *graph = capture;
  });
}

aclError aclmdlRICaptureEnd(aclrtStream handle, aclmdlRI* result) {
  return Locked([&] {
    const std::shared_ptr<Graph> graph = StreamAt(handle).capture;
    if (!graph) throw Error(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "the stream is not being captured");
    for (Stream& stream : scheduler.streams) {
      if (stream.capture == graph) stream.capture = nullptr;
    }
    graph->capturing = false;
    *result = graph.get();
  });
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
  std::swap(*mode, thread_mode);
  return ACL_SUCCESS;
}

aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream) {
  return Locked([&] {
    for (const Task& task : graphs.at(graph)->tasks) Append(StreamAt(stream), task);
  });
}

aclError aclmdlRIDestroy(aclmdlRI graph) {
  return Locked([&] { graphs.erase(graph); });
}

}  // extern "C"
}  // namespace cannery::npu
