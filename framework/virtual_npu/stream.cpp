// Streams and events. Work runs only when something waits for it, on the thread that waits, so a missing
// wait gives a wrong result every time instead of once in a while.
#include "stream.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "device.h"
#include "error.h"

namespace cannery::npu {
namespace {

struct Stream {
  int device = 0;
  std::deque<Task> pending;
  Milliseconds clock{};
};

// A place in a stream. It has a time once the stream has come that far.
struct Mark {
  Stream* stream;
  std::optional<Milliseconds> time;
};

// An event is its latest record, if any. Waits keep the record that they saw.
using Event = std::shared_ptr<Mark>;

struct Scheduler {
  std::mutex mutex;
  std::deque<Stream> streams;  // Only grows, so handles stay valid.
  std::optional<Error> failure;
};

// Never destroyed: torch_npu synchronises while the process exits.
Scheduler& scheduler = *new Scheduler;

Stream& StreamAt(aclrtStream handle) {
  if (handle == nullptr) throw Error(ACL_ERROR_RT_PARAM_INVALID, "the virtual NPU has no default stream");
  return *static_cast<Stream*>(handle);
}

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
  while (!stream.pending.empty()) RunNext(stream);
}

void Reach(const Event& event) {
  while (event && !event->time) RunNext(*event->stream);
}

template <typename Body>
aclError Locked(Body body) {
  return StatusOf([&] {
    const std::lock_guard lock(scheduler.mutex);
    body();
  });
}

// Reports the first failure since the last synchronisation.
template <typename Wait>
aclError Synchronize(Wait wait) {
  return Locked([&] {
    wait();
    if (scheduler.failure) throw *std::exchange(scheduler.failure, std::nullopt);
  });
}

}  // namespace

void Defer(aclrtStream handle, Task task) {
  const std::lock_guard lock(scheduler.mutex);
  Stream& stream = StreamAt(handle);
  if (stream.device != CurrentDevice()) {
    throw Error(ACL_ERROR_RT_STREAM_CONTEXT, "the stream belongs to device " + std::to_string(stream.device) +
                                                 ", which is not the current device");
  }
  stream.pending.push_back(std::move(task));
}

extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) {
  return Locked([&] { *stream = &scheduler.streams.emplace_back(Stream{CurrentDevice(), {}, {}}); });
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
    EventAt(event) = std::make_shared<Mark>(Mark{&stream, std::nullopt});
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

}  // extern "C"
}  // namespace cannery::npu
