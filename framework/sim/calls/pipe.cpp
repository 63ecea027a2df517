// TPipe, TBuf and TQue.
#include <exception>
#include <utility>

#include "machine/core.h"

namespace cannery::sim {
namespace {

// A call that only looks something up costs no more than issuing a copy.
Core& EnterPipe(const char* name, bool looks_up = false) {
  Core& core = Core::Enter(name);
  core.SpendScalar(looks_up ? core.costs.copy_call : core.costs.queue_call);
  if (!core.registers.pipe) core.findings.Fail(Rule::kQueue, "there is no TPipe, or it has been destroyed");
  return core;
}

// The pipe and its buffers have their records on the stack, which lies in GM and starts out of the cache.
Core& TouchNewRecord(Core& core) {
  core.timeline.SpendScalar(core.findings.place.site, core.costs.data_miss);
  return core;
}

void GiveUpBuffers(Core& core) {
  core.queues.CloseAll();
  core.order.ReleaseEventIds();
  core.ub.FreeAll();
}

}  // namespace

void OpenPipe(void* pipe) {
  Core& core = TouchNewRecord(Core::Enter("TPipe"));
  if (core.registers.pipe) core.findings.Fail(Rule::kQueue, "only one TPipe may exist at a time");
  core.registers.pipe = pipe;
}

void ClosePipe(void* pipe) {
  // A file whose host code has exceptions runs the kernel's destructors while a finding ends the launch.
  if (std::uncaught_exceptions() != 0) return;
  Core& core = Core::Enter("~TPipe");
  if (core.registers.pipe != pipe) return;
  GiveUpBuffers(core);
  core.Barrier(kPipeCount);
  core.registers.pipe = nullptr;
}

void ResetPipe() { GiveUpBuffers(EnterPipe("Reset")); }
void* CurrentPipe() { return EnterPipe("GetTPipePtr", true).registers.pipe; }
UbRef NewBuffer(Pool* pool, uint64_t bytes) {
  return TouchNewRecord(EnterPipe("InitBuffer")).ub.Allocate(pool, bytes);
}
UbRef FreeUb() { return EnterPipe("PopStackBuffer", true).ub.Rest(); }

UbRef PlaceBuffer(uint32_t& address, uint64_t bytes) {
  const UbRef buffer = Core::Enter("Alloc").ub.Place(address, bytes);
  address = buffer.end;
  return buffer;
}

void NewPool(Pool* pool, Pool& part, uint64_t bytes, const Pool* shared) {
  Core& core = EnterPipe("InitBufPool");
  const Span span = shared ? Span{shared->begin, shared->end} : core.ub.Reserve(pool, bytes);
  if (bytes > span.end - span.begin) {
    core.findings.Report(Rule::kUbOverflow,
                         Format("a pool of %lu bytes cannot share one of %u", bytes, span.end - span.begin));
  }
  part.begin = part.next = span.begin;
  part.end = span.end;
}

// The pool's buffers stay usable. Before the 950 it forgets where it starts, and goes on from UB byte 0.
void ResetPool(Pool& pool) {
  if (std::uncaught_exceptions() != 0) return;
  Core& core = Core::Enter("TBufPool::Reset");
  core.SpendScalar(core.costs.queue_call);
  core.queues.DrainPool(pool);
  if (core.Is(Architecture::k950)) {
    for (const Pipe pipe : {kMte2, kMte3, kVector}) core.Barrier(pipe);
  } else {
    pool.end -= std::exchange(pool.begin, 0);
  }
  pool.next = pool.begin;
  pool.buffers = 0;
}

UbRef SliceBuffer(const UbRef& buffer, uint64_t offset, uint64_t bytes) {
  Core& core = EnterPipe("TBuf::Get", true);
  const Span slice = core.ub.Checked("the tensor", buffer, buffer.address + offset, bytes);
  return {slice.begin, static_cast<uint32_t>(RoundUp(slice.end, kBlockBytes)), buffer.buffer};
}

int32_t NewQueue(Pool* pool, Pipe producer, Pipe consumer, int32_t depth, uint32_t buffers, uint64_t bytes) {
  return TouchNewRecord(EnterPipe("InitBuffer")).queues.Add(pool, producer, consumer, depth, buffers, bytes);
}

UbRef Allocate(int32_t queue) { return EnterPipe("AllocTensor").queues.Allocate(queue); }
void Enqueue(int32_t queue, const UbRef& tensor, Pipe from, Pipe to) {
  EnterPipe("EnQue").queues.Enqueue(queue, tensor, from, to);
}
UbRef Dequeue(int32_t queue, Pipe from, Pipe to) {
  return EnterPipe("DeQue").queues.Dequeue(queue, from, to);
}
void DequeueInPlace(int32_t queue, const UbRef& tensor) {
  EnterPipe("DeQue").queues.DequeueInPlace(queue, tensor);
}
void Release(int32_t queue, const UbRef& tensor) { EnterPipe("FreeTensor").queues.Release(queue, tensor); }
void DrainQueue(int32_t queue) { EnterPipe("FreeAllEvent").queues.Drain(queue); }
QueueState InspectQueue(int32_t queue) { return EnterPipe("TQue", true).queues.Inspect(queue); }

}  // namespace cannery::sim
