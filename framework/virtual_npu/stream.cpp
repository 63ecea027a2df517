// Streams and events. Work runs only when something waits for it, on the thread that waits, so a missing
// wait gives a wrong result every time instead of once in a while.
#include "stream.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "device.h"
#include "interrupt.h"
#include "scheduler.h"

namespace cannery::npu {
namespace {

// A place in a stream. It has a time once the stream has come that far.
struct Mark {
  Stream* stream;
  std::optional<Milliseconds> time;
  std::shared_ptr<Graph> graph;  // What the stream was capturing. Such a mark never gets a time.
};

// An event is its latest record, if any. Waits keep the record that they saw.
using Event = std::shared_ptr<Mark>;

Event& EventAt(aclrtEvent handle) { return *static_cast<Event*>(handle); }

void RunNext(Stream& stream) {
  const Task task = std::move(stream.pending.front());
  stream.pending.pop_front();
  try {
    const Milliseconds duration = task();
    stream.clock += duration;
  } catch (const Error& error) {
    if (!scheduler.failure) scheduler.failure = error;
  }
}

void Finish(Stream& stream) {
  if (stream.capture) {
    throw Error(ACL_ERROR_RT_STREAM_CAPTURED, "the host cannot wait for a stream that is being captured");
  }
  while (!stream.pending.empty()) RunNext(stream);
}

void Reach(const Event& event) {
  if (event && event->graph) {
    throw Error(ACL_ERROR_RT_EVENT_CAPTURED, "the host cannot wait for an event that a graph has captured");
  }
  while (event && !event->time) RunNext(*event->stream);
}

// Reports the first failure since the last synchronisation.
template <typename Wait>
aclError Synchronize(Wait wait) {
  return Locked([&] {
    const uint64_t interrupts = InterruptCount();
    wait();
    // Python is about to raise KeyboardInterrupt on its main thread. An error would get in its way, so the
    // next synchronisation reports the abandoned launches.
    if (InterruptCount() != interrupts && OnMainThread()) return;
    if (scheduler.failure) throw *std::exchange(scheduler.failure, std::nullopt);
  });
}

}  // namespace

void Defer(aclrtStream handle, Task task) {
  const std::lock_guard lock(scheduler.mutex);
  Append(StreamAt(handle), std::move(task));
}

extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) {
  return Locked([&] { *stream = &scheduler.streams.emplace_back(CurrentDevice()); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) {
  return aclrtCreateStream(stream);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Synchronize([&] { Finish(StreamAt(stream)); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice() {
  return Synchronize([] {
    for (Stream& stream : scheduler.streams) {
      if (stream.device == CurrentDevice()) Finish(stream);
    }
  });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtDestroyStream(aclrtStream stream) { return aclrtSynchronizeStream(stream); }

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtSynchronizeStream(stream); }

// Queries answer first and then let the work run, so that a polling loop ends.
aclError aclrtStreamQuery(aclrtStream handle, aclrtStreamStatus* status) {
  return Locked([&] {
    Stream& stream = StreamAt(handle);
    *status = stream.pending.empty() ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    Finish(stream);
  });
}

aclError aclrtQueryEventStatus(aclrtEvent handle, aclrtEventRecordedStatus* status) {
  return Locked([&] {
    const Event& event = EventAt(handle);
    *status =
        event && !event->time ? ACL_EVENT_RECORDED_STATUS_NOT_READY : ACL_EVENT_RECORDED_STATUS_COMPLETE;
    Reach(event);
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) {
  *event = new Event;
  return ACL_SUCCESS;
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
  return aclrtCreateEventWithFlag(event, flag);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Locked([&] { delete &EventAt(event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream handle) {
  return Locked([&] {
    Stream& stream = StreamAt(handle);
    EventAt(event) = std::make_shared<Mark>(Mark{&stream, std::nullopt, stream.capture});
    if (stream.capture) return;
    stream.pending.push_back([mark = EventAt(event)] {
      mark->time = mark->stream->clock;
      return Milliseconds{};
    });
  });
}

aclError aclrtStreamWaitEvent(aclrtStream handle, aclrtEvent event) {
  return Locked([&] {
    Stream& stream = StreamAt(handle);
    if (!EventAt(event)) return;
    if (const std::shared_ptr<Graph>& graph = EventAt(event)->graph) {
      if (graph->capturing) stream.capture = graph;  // To wait for a captured stream is to join its capture.
      return;
    }
    stream.pending.push_back([&stream, mark = EventAt(event)] {
      Reach(mark);
      return std::max(*mark->time - stream.clock, Milliseconds{});
    });
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Synchronize([&] { Reach(EventAt(event)); });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return Locked([&] {
    for (const Event& event : {EventAt(start), EventAt(end)}) {
      if (!event || !event->time) throw Error(ACL_ERROR_RT_PARAM_INVALID, "an event has not completed");
    }
    *milliseconds = static_cast<float>((*EventAt(end)->time - *EventAt(start)->time).count());
  });
}

// Queues a task of Python's: an ordinary operator in a graph. It returns null, or why it failed.
aclError cannery_defer_host_task(aclrtStream stream, const char* (*task)()) {
  return StatusOf([&] {
    Defer(stream, [task] {
      if (const char* failure = task()) throw Error(ACL_ERROR_INTERNAL_ERROR, failure);
      return Milliseconds{};
    });
  });
}

}  // extern "C"
}  // namespace cannery::npu
