// Flags, barriers and mutexes: the order among the pipes of one core.
#include "calls/sync.h"

namespace cannery::sim {
namespace {

// The intrinsics take their pipes as values, so no compile error has ruled these out.
Core& EnterFlag(const char* name, Pipe from, Pipe to) {
  Core& core = EnterSync(name);
  if (from >= kPipeCount || to >= kPipeCount || from == to)
    core.findings.Fail(Rule::kParameter, "a flag joins two different pipes of S, V, MTE2 and MTE3");
  return core;
}

Core& EnterMutex(const char* name, uint32_t id) {
  Core& core = EnterSync(name);
  if (id >= PipeOrder::kMutexIds) core.findings.Fail(Rule::kEventId, Format("there is no mutex %u", id));
  if (id >= PipeOrder::kKernelMutexIds)
    core.findings.Report(Rule::kEventId, Format("mutex %u is reserved for the system", id));
  return core;
}

}  // namespace

void RaiseFlag(Pipe from, Pipe to, int32_t id) {
  Core& core = EnterFlag("SetFlag", from, to);
  if (id == 6 || id == 7)
    core.findings.Report(Rule::kEventId, Format("event id %d is reserved for the compiler", id));
  core.SetFlag(from, to, id);
}

void AwaitFlag(Pipe from, Pipe to, int32_t id) { EnterFlag("WaitFlag", from, to).WaitFlag(from, to, id); }

void Barrier(Pipe pipe) {
  Core& core = EnterSync("PipeBarrier");
  if (pipe == kScalar || pipe > kPipeCount)
    core.findings.Report(Rule::kParameter, "a vector core has barriers only on V, MTE2, MTE3 and all pipes");
  else
    core.Barrier(pipe);
}

int32_t NextEventId(Pipe from, Pipe to, bool reserve) {
  if (from >= kPipeCount) Abort("the cube is not simulated");
  return EnterSync(reserve ? "AllocEventID" : "FetchEventID").order.NextEventId(from, to, reserve);
}

void ReleaseEventId(Pipe from, Pipe to, int32_t id) {
  if (from >= kPipeCount) Abort("the cube is not simulated");
  EnterSync("ReleaseEventID").order.ReleaseEventId(from, to, id);
}

void LockMutex(Pipe pipe, uint32_t id) {
  Core& core = EnterMutex("Mutex::Lock", id);
  if (core.order.Lock(pipe, id)) core.timeline.WaitUntil(pipe, core.registers.unlock_times[id]);
}

void UnlockMutex(Pipe pipe, uint32_t id) {
  Core& core = EnterMutex("Mutex::Unlock", id);
  core.order.Unlock(pipe, id);
  core.registers.unlock_times[id] = core.timeline.Signalled(pipe);
}

uint32_t AllocateMutex() {
  Core& core = EnterSync("AllocMutexID");
  const uint32_t id = __builtin_ctz(~core.registers.allocated_mutexes);
  if (id == PipeOrder::kKernelMutexIds)
    core.findings.Fail(Rule::kEventId, Format("all %u mutexes are taken", id));
  core.registers.allocated_mutexes |= 1u << id;
  return id;
}

void ReleaseMutex(uint32_t id) {
  EnterMutex("ReleaseMutexID", id).registers.allocated_mutexes &= ~(1u << id);
}

}  // namespace cannery::sim
