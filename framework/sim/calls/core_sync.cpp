// The order among cores: SyncAll, tokens and turns that pass through GM, and the hardware's flags.
#include <cstring>

#include "calls/expansion.h"
#include "calls/sync.h"

namespace cannery::sim {
namespace {

constexpr uint32_t kCoreFlagIds = 16, kMaxPendingCoreFlags = 15;

void RequireMixedLaunch(Core& core) {
  if (!core.registers.mixed_launch) {
    core.findings.Report(Rule::kSyncAll,
                         "the hardware form needs KERNEL_TYPE_MIX_AIV_1_0, not KERNEL_TYPE_AIV_ONLY");
  }
}

// Checks both workspaces of a call that polls GM, and returns the address in GM.
uint64_t ClaimWorkspaces(Core& core, const void* workspace, const UbRef& scratch, uint32_t bytes) {
  const uint64_t address = core.launch.gm.AddressOf(workspace);
  const GmSpan inside = core.launch.gm.Checked({address, address + bytes});
  if (inside.end - inside.begin != bytes) core.findings.Fail(Rule::kSyncAll, "the GM workspace is too small");
  core.ub.Checked("the UB workspace", scratch, scratch.address, bytes);
  core.ub.ForgetContents({scratch.address, scratch.address + bytes});
  return address;
}

// The UB workspace of WaitPreBlock ends with a block that holds the core's round, counted from 1.
Tile RoundIn(const Core& core, const UbRef& scratch) {
  return Tile(Type::kI32, scratch)[core.launch.options.blocks * kBlockBytes / sizeof(int32_t)];
}

uint32_t CheckedRound(const Expansion& steps, const UbRef& scratch) {
  steps.core.Barrier(kPipeCount);
  const Element round = steps.Load(RoundIn(steps.core, scratch));
  if (round.undefined) {
    steps.core.findings.Fail(Rule::kSyncAll,
                             "the UB workspace has not been through InitDetermineComputeWorkspace");
  }
  return round.bits;
}

}  // namespace

void DeclareMixedLaunch(bool mixed) {
  Registers& registers = Core::Current().registers;
  if (!registers.has_type_for_key) registers.mixed_launch = mixed;
}

void DeclareMixedLaunchFor(uint64_t tiling_key, bool mixed) {
  Registers& registers = Core::Current().registers;
  if (tiling_key == TilingKey()) registers.mixed_launch = mixed, registers.has_type_for_key = true;
}

void SyncCores() {
  Core& core = EnterSync("SyncAll");
  RequireMixedLaunch(core);
  core.Meet(core.launch.options.blocks, 0);
}

void SyncCoresThrough(void* counters, const UbRef& scratch, int32_t cores) {
  Core& core = EnterSync("SyncAll");
  const uint32_t party = cores == 0 ? core.launch.options.blocks : cores;
  core.CheckRange("usedCores", party, core.block + 1, core.launch.options.blocks);
  core.Meet(party, ClaimWorkspaces(core, counters, scratch, party * kBlockBytes));
}

void PassToken(const char* name, void* workspace, const UbRef& scratch, int32_t block, int32_t event,
               int32_t from, int32_t to) {
  Core& core = EnterSync(name);
  const int64_t blocks = core.launch.options.blocks;
  core.CheckRange("the block", block, 0, blocks - 1);
  uint8_t* token = static_cast<uint8_t*>(workspace) + (event * blocks + block) * kBlockBytes;
  Signals::Mailbox& mailbox =
      core.launch.signals.mailboxes[ClaimWorkspaces(core, token, scratch, kBlockBytes)];
  core.Barrier(kPipeCount);
  core.poller.ReportRaces();
  const auto has_come = [=] { return memcmp(token, &from, sizeof(from)) == 0; };
  if (!has_come()) {
    core.Wait(from ? "no core is left to call IBSet for this block and event"
                   : "the token in GM is not 0, and no core is left to take it with IBWait",
              has_come);
  }
  core.poller.Receive(mailbox.last, kScalar, core.costs.store_latency);
  core.SpendScalar(core.costs.gm_access);
  core.timeline.WaitUntil(kScalar, core.timeline.now() + core.costs.load_latency + core.costs.store_latency);
  memcpy(token, &to, sizeof(to));
  mailbox.last = core.poller.SenderOn(kScalar);
}

void StartTurns(void* workspace, const UbRef& scratch) {
  Expansion steps("InitDetermineComputeWorkspace");
  Core& core = steps.core;
  const uint32_t bytes = core.launch.options.blocks * kBlockBytes;
  core.Barrier(kPipeCount);
  Signals::Mailbox& mailbox = core.launch.signals.mailboxes[ClaimWorkspaces(core, workspace, scratch, bytes)];
  if (core.block == 0) mailbox.turns = 0, memset(workspace, 0, bytes);
  steps.Store(RoundIn(core, scratch), {1});
  core.Barrier(kPipeCount);
}

void AwaitTurn(void* workspace, const UbRef& scratch) {
  Expansion steps("WaitPreBlock");
  Core& core = steps.core;
  const uint64_t blocks = core.launch.options.blocks,
                 turn = (CheckedRound(steps, scratch) - 1) * blocks + core.block;
  Signals::Mailbox& mailbox =
      core.launch.signals.mailboxes[ClaimWorkspaces(core, workspace, scratch, blocks * kBlockBytes)];
  core.poller.ReportRaces();
  const auto has_come = [&mailbox, turn] { return mailbox.turns == turn; };
  if (!has_come()) core.Wait("the core before this one never calls NotifyNextBlock", has_come);
  core.poller.Receive(mailbox.last, kScalar, core.costs.store_latency);
  core.timeline.WaitUntil(kScalar, core.timeline.now() + core.costs.load_latency);
}

void EndTurn(void* workspace, const UbRef& scratch) {
  Expansion steps("NotifyNextBlock");
  Core& core = steps.core;
  steps.Store(RoundIn(core, scratch), {CheckedRound(steps, scratch) + uint64_t{1}});
  core.Barrier(kPipeCount);
  Signals::Mailbox& mailbox =
      core.launch.signals
          .mailboxes[ClaimWorkspaces(core, workspace, scratch, core.launch.options.blocks * kBlockBytes)];
  ++mailbox.turns;
  mailbox.last = core.poller.SenderOn(kScalar);
  core.timeline.WaitUntil(kScalar, core.timeline.now() + core.costs.store_latency);
}

void RaiseCoreFlag(Pipe pipe, uint32_t id) {
  Core& core = EnterSync("CrossCoreSetFlag");
  RequireMixedLaunch(core);
  core.CheckRange("the flag", id, 0, kCoreFlagIds - 1);
  Signals::CoreFlag& flag = core.launch.signals.core_flags[id];
  const uint64_t round = flag.sets[core.block]++;
  if (round - flag.waits[core.block] == kMaxPendingCoreFlags) {
    core.findings.Report(
        Rule::kFlagReused,
        Format("the counter of flag %u overflows after %u sets with no wait", id, kMaxPendingCoreFlags));
  }
  flag.rounds[round].senders.push_back(core.poller.SenderOn(pipe));
}

void AwaitCoreFlag(uint32_t id) {
  Core& core = EnterSync("CrossCoreWaitFlag");
  core.CheckRange("the flag", id, 0, kCoreFlagIds - 1);
  Signals::CoreFlag& flag = core.launch.signals.core_flags[id];
  const uint64_t number = flag.waits[core.block]++;
  Signals::CoreFlag::Round& round = flag.rounds[number];
  const uint32_t blocks = core.launch.options.blocks;
  core.poller.ReportRaces();
  core.Wait("not every core calls CrossCoreSetFlag for this flag",
            [&round, blocks] { return round.senders.size() == blocks; });
  for (const Signals::Sender& sender : round.senders)
    core.poller.Receive(sender, kScalar, core.costs.sync_all);
  if (++round.receivers == blocks) flag.rounds.erase(number);
}

}  // namespace cannery::sim
