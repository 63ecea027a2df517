// TPipe's queues. Like the vendor's they are made of flags, whose ids come from the pool that kernels use
// too.
#pragma once

#include <deque>
#include <vector>

#include "ascendc/instructions.h"
#include "base/sites.h"

namespace cannery::sim {

class Core;

class Queues {
 public:
  explicit Queues(Core& core) : core_(core) {}

  int32_t Add(Pool* pool, Pipe producer, Pipe consumer, int32_t depth, uint32_t buffers, uint64_t bytes);
  UbRef Allocate(int32_t id);
  void Enqueue(int32_t id, const UbRef& tensor, Pipe from, Pipe to);
  UbRef Dequeue(int32_t id, Pipe from, Pipe to);
  void DequeueInPlace(int32_t id, const UbRef& tensor);
  void Release(int32_t id, const UbRef& tensor);
  void Drain(int32_t id);
  void DrainPool(const Pool& pool);
  QueueState Inspect(int32_t id);
  // Waits for what the queues still owe, and reports tensors that were never freed.
  void CloseAll();

 private:
  enum class State : uint8_t { kFree, kHeld, kQueued };
  static constexpr int32_t kNoFlag = -1;

  struct Slot {
    UbRef buffer;
    State state = State::kFree;
    int32_t flag = kNoFlag;
    Site taken_at = kNoSite;
  };
  struct Queue {
    const Pool* pool;
    Pipe producer, consumer;
    int32_t depth;
    std::vector<Slot> slots;
    std::deque<Slot*> waiting;
    size_t cursor = 0;
    bool closed = false;
  };

  Queue& Find(int32_t id);
  Slot* HeldSlot(Queue& queue, const UbRef& tensor);
  void Signal(Slot& slot, Pipe from, Pipe to);
  void Await(Slot& slot, Pipe from, Pipe to);

  Core& core_;
  std::deque<Queue> queues_;
  size_t live_[kPipeCount][kPipeCount] = {};  // tensors in use, by producer and consumer
};

}  // namespace cannery::sim
