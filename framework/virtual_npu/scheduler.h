// The state that streams, graphs and limits on cores share.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "error.h"
#include "stream.h"

namespace cannery::npu {

// Captured tasks, in the order in which they came. A replay runs them in that order on one stream.
struct Graph {
  std::vector<Task> tasks;
  bool capturing = true;
  bool forbids_blocking_calls = true;
};

// Indexed by aclrtDevResLimitType. Zero means no limit.
using CoreLimits = std::array<uint32_t, 2>;

struct Stream {
  explicit Stream(int device_index) : device(device_index) {}

  int device;
  std::deque<Task> pending;
  Milliseconds clock{};
  std::shared_ptr<Graph> capture;
  CoreLimits limits{};
};

struct Scheduler {
  std::mutex mutex;
  std::deque<Stream> streams;  // Only grows, so handles stay valid.
  std::optional<Error> failure;
};

extern Scheduler& scheduler;

Stream& StreamAt(aclrtStream handle);

// Defer, for a caller that holds the scheduler's mutex.
void Append(Stream& stream, Task task);

// The body of an ACL function that touches the scheduler.
template <typename Body>
aclError Locked(Body body) {
  return StatusOf([&] {
    const std::lock_guard lock(scheduler.mutex);
    body();
  });
}

}  // namespace cannery::npu
