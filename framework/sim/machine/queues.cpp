#include "machine/queues.h"

#include "machine/core.h"

namespace cannery::sim {

Queues::Queue& Queues::Find(int32_t id) {
  if (static_cast<size_t>(id) >= queues_.size() || queues_[id].closed) {
    core_.findings.Fail(Rule::kQueue,
                        "the queue has no buffers: InitBuffer is missing, or its TPipe was reset");
  }
  return queues_[id];
}

Queues::Slot* Queues::HeldSlot(Queue& queue, const UbRef& tensor) {
  for (Slot& slot : queue.slots) {
    if (slot.buffer.buffer != tensor.buffer) continue;
    if (slot.state == State::kHeld) return &slot;
    core_.findings.Report(Rule::kQueue, slot.state == State::kFree ? "the tensor has been freed already"
                                                                   : "the tensor is still in the queue");
    return nullptr;
  }
  core_.findings.Report(Rule::kQueue, "the tensor does not belong to this queue");
  return nullptr;
}

void Queues::Signal(Slot& slot, Pipe from, Pipe to) {
  slot.flag = core_.order.NextEventId(from, to, true);
  core_.SetFlag(from, to, slot.flag);
}

void Queues::Await(Slot& slot, Pipe from, Pipe to) {
  if (slot.flag == kNoFlag) return;
  core_.WaitFlag(from, to, slot.flag);
  core_.order.ReleaseEventId(from, to, slot.flag);
  slot.flag = kNoFlag;
}

int32_t Queues::Add(Pool* pool, Pipe producer, Pipe consumer, int32_t depth, uint32_t buffers,
                    uint64_t bytes) {
  if (buffers == 0) core_.findings.Fail(Rule::kQueue, "a queue needs at least one buffer");
  Queue& queue = queues_.emplace_back(Queue{pool, producer, consumer, depth, std::vector<Slot>(buffers), {}});
  for (Slot& slot : queue.slots) {
    slot.buffer = core_.ub.Allocate(pool, bytes);
    core_.ub.SetLive(slot.buffer, false);
  }
  return queues_.size() - 1;
}

UbRef Queues::Allocate(int32_t id) {
  Queue& queue = Find(id);
  const size_t live = live_[queue.producer][queue.consumer]++;
  if (live == kEventIds)
    core_.findings.Report(Rule::kQueue, Format("%zu tensors of this position are in use already", live));

  for (size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Slot& slot = queue.slots[queue.cursor++ % queue.slots.size()];
    if (slot.state != State::kFree) continue;
    Await(slot, queue.consumer, queue.producer);
    slot.state = State::kHeld;
    slot.taken_at = core_.findings.place.site;
    core_.ub.SetLive(slot.buffer, true);
    core_.ub.ForgetContents(slot.buffer);
    return slot.buffer;
  }
  core_.findings.Fail(
      Rule::kQueue,
      Format("all %zu buffers of the queue are in use, so the device would spin here", queue.slots.size()));
}

void Queues::Enqueue(int32_t id, const UbRef& tensor, Pipe from, Pipe to) {
  Queue& queue = Find(id);
  Slot* slot = HeldSlot(queue, tensor);
  if (!slot) return;
  if (queue.waiting.size() >= static_cast<size_t>(queue.depth)) {
    core_.findings.Report(Rule::kQueue, Format("the queue has depth %d and is full", queue.depth));
  }
  Signal(*slot, from, to);
  slot->state = State::kQueued;
  queue.waiting.push_back(slot);
}

UbRef Queues::Dequeue(int32_t id, Pipe from, Pipe to) {
  Queue& queue = Find(id);
  if (queue.waiting.empty()) core_.findings.Fail(Rule::kQueue, "the queue is empty");
  Slot& slot = *queue.waiting.front();
  queue.waiting.pop_front();
  Await(slot, from, to);
  slot.state = State::kHeld;
  return slot.buffer;
}

void Queues::DequeueInPlace(int32_t id, const UbRef& tensor) {
  Queue& queue = Find(id);
  const auto slot = std::find_if(queue.waiting.begin(), queue.waiting.end(),
                                 [&](const Slot* other) { return other->buffer.buffer == tensor.buffer; });
  if (slot == queue.waiting.end()) core_.findings.Fail(Rule::kQueue, "the tensor is not in the queue");
  std::rotate(queue.waiting.begin(), slot, slot + 1);
  Dequeue(id, queue.producer, queue.consumer);
}

void Queues::Release(int32_t id, const UbRef& tensor) {
  Queue& queue = Find(id);
  Slot* slot = HeldSlot(queue, tensor);
  if (!slot) return;
  Signal(*slot, queue.consumer, queue.producer);
  slot->state = State::kFree;
  --live_[queue.producer][queue.consumer];
  core_.ub.SetLive(slot->buffer, false);
}

void Queues::Drain(int32_t id) {
  Queue& queue = Find(id);
  for (Slot& slot : queue.slots) {
    if (slot.state == State::kFree) Await(slot, queue.consumer, queue.producer);
  }
}

void Queues::DrainPool(const Pool& pool) {
  uint32_t left = pool.buffers;
  for (size_t id = queues_.size(); left != 0 && id-- != 0;) {
    if (queues_[id].pool != &pool || queues_[id].closed) continue;
    Drain(id);
    left -= std::min<size_t>(left, queues_[id].slots.size());
  }
}

QueueState Queues::Inspect(int32_t id) {
  const Queue& queue = Find(id);
  int32_t free = 0;
  for (const Slot& slot : queue.slots) free += slot.state == State::kFree;
  return {free, static_cast<int32_t>(queue.waiting.size())};
}

void Queues::CloseAll() {
  for (size_t id = 0; id < queues_.size(); ++id) {
    if (queues_[id].closed) continue;
    Drain(id);
    queues_[id].closed = true;
    for (const Slot& slot : queues_[id].slots) {
      if (slot.state == State::kFree) continue;
      --live_[queues_[id].producer][queues_[id].consumer];
      core_.findings.place.site = slot.taken_at;
      core_.findings.Report(Rule::kQueue, "the tensor is never freed");
    }
  }
}

}  // namespace cannery::sim
