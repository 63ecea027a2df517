// Flags, barriers and SyncAll.
#include "machine/core.h"

namespace cannery::sim {
namespace {

Core& EnterSync(const char* name) {
  Core& core = Core::Enter(name);
  core.SpendScalar(core.costs.call_issue);
  return core;
}

}  // namespace

void RaiseFlag(Pipe from, Pipe to, int32_t id) {
  Core& core = EnterSync("SetFlag");
  if (id == 6 || id == 7)
    core.findings.Report(Rule::kEventId, Format("event id %d is reserved for the compiler", id));
  core.SetFlag(from, to, id);
}

void AwaitFlag(Pipe from, Pipe to, int32_t id) { EnterSync("WaitFlag").WaitFlag(from, to, id); }
void Barrier(Pipe pipe) { EnterSync("PipeBarrier").Barrier(pipe); }

int32_t NextEventId(Pipe from, Pipe to, bool reserve) {
  return EnterSync(reserve ? "AllocEventID" : "FetchEventID").order.NextEventId(from, to, reserve);
}

void ReleaseEventId(Pipe from, Pipe to, int32_t id) {
  EnterSync("ReleaseEventID").order.ReleaseEventId(from, to, id);
}

void DeclareMixedLaunch(bool mixed) { Core::Current().registers.mixed_launch = mixed; }

void SyncCores() {
  Core& core = EnterSync("SyncAll");
  if (!core.registers.mixed_launch) {
    core.findings.Report(Rule::kSyncAll,
                         "the hardware form needs KERNEL_TYPE_MIX_AIV_1_0, not KERNEL_TYPE_AIV_ONLY");
  }
  core.Meet(core.launch.options.blocks, 0);
}

void SyncCoresThrough(void* counters, const UbRef& scratch, int32_t cores) {
  Core& core = EnterSync("SyncAll");
  const uint32_t party = cores == 0 ? core.launch.options.blocks : cores;
  core.CheckRange("usedCores", party, core.block + 1, core.launch.options.blocks);
  const uint32_t bytes = party * kBlockBytes;
  const uint64_t address = core.launch.gm.AddressOf(counters);
  const GmSpan inside = core.launch.gm.Checked({address, address + bytes});
  if (inside.end - inside.begin != bytes) core.findings.Fail(Rule::kSyncAll, "the GM workspace is too small");
  core.ub.Checked("the UB workspace", scratch, scratch.address, bytes);
  core.ub.ForgetContents({scratch.address, scratch.address + bytes});
  core.Meet(party, address);
}

}  // namespace cannery::sim
