#include "machine/core.h"

#include <cstring>

namespace cannery::sim {
namespace {

// A core yields after this many basic blocks, which take the host some milliseconds. An AscendC call counts
// as kCallWork of them.
constexpr int64_t kSlice = 4'000'000, kCallWork = 400;

}  // namespace

Core::Core(Launch& owner, uint32_t index, double start)
    : launch(owner),
      costs(owner.costs),
      findings(owner.findings),
      block(index),
      physical(index % owner.cores()),
      ub(owner.chip, findings),
      order(findings),
      timeline(costs, owner.profile, physical, start),
      queues(*this),
      poller(*this),
      fiber_(RunKernel, this) {
  memset(registers.compare_undefined, 0xff, sizeof(registers.compare_undefined));
}

void Core::RunKernel(void* self) {
  Core& core = *static_cast<Core*>(self);
  core.root_frame_ = __builtin_frame_address(0);
  if (core.block == core.physical) core.SpendScalar(core.costs.cold_start_per_core * core.launch.cores());
  // The arguments go on the kernel's own stack, where it may read them.
  const std::vector<std::string>& arguments = core.launch.arguments;
  auto** addresses = static_cast<const void**>(__builtin_alloca(arguments.size() * sizeof(void*)));
  for (size_t i = 0; i < arguments.size(); ++i) {
    void* copy = __builtin_alloca(arguments[i].size() + kCacheLineBytes);
    copy = reinterpret_cast<void*>(RoundUp(reinterpret_cast<uintptr_t>(copy), kCacheLineBytes));
    addresses[i] = memcpy(copy, arguments[i].data(), arguments[i].size());
  }
  core.launch.kernel.entry->run(addresses);
  core.Finish();
}

void Core::Finish() {
  poller.ReportRaces();
  SpendScalar(instructions_ * costs.instruction);
  queues.CloseAll();
  order.CheckNoFlagLeft();
  if (registers.atomic_since != kNoSite) {
    findings.place.site = registers.atomic_since;
    findings.Report(Rule::kAtomicLeftOn, "the atomic mode is still on when the kernel ends");
  }
  launch.caches.Flush(physical, {0, UINT64_MAX});
}

bool Core::Resume() {
  current_ = this;
  findings.place = {block, kNoSite};
  slice_left_ = kSlice;
  try {
    fiber_.Resume();
    current_ = nullptr;
    poller.RestoreMemory();
    if (trap_) ReportTrap(*trap_);
  } catch (...) {
    current_ = nullptr;
    poller.RestoreMemory();
    // A read whose race is still held back was given an older value, which is the likely cause of the fault.
    poller.ReportRaces();
    throw;
  }
  return fiber_.finished();
}

void Core::Yield() {
  const Place place = findings.place;
  fiber_.Yield();
  findings.place = place;
}

void Core::EndSlice() {
  if (launch.IsOutOfTime()) {
    findings.place.site = launch.sites.Capture(root_frame_, "the kernel");
    launch.FailForTime();
  }
  Yield();
}

void Core::OnTrap(const Trap& trap) {
  if (!current_ || !current_->fiber_.OwnsAddress(__builtin_frame_address(0))) return;
  current_->trap_ = trap;
  current_->fiber_.Yield();
}

void Core::ReportTrap(const Trap& trap) {
  const void* frame = fiber_.OwnsAddress(trap.frame) ? trap.frame : root_frame_;
  findings.place.site = launch.sites.CaptureAt(trap.instruction, frame, root_frame_, "scalar code");
  findings.Fail(Rule::kScalarFault, trap.reason);
}

void Core::FailInScalarCode(const char* reason) {
  Enter("scalar code").findings.Fail(Rule::kScalarFault, reason);
}

bool Core::IsOwnMemory(const void* address, size_t bytes, const char* access) {
  const auto number = reinterpret_cast<uintptr_t>(address);
  if (!fiber_.OwnsAddress(address))
    return number >= launch.kernel.image_begin && number < launch.kernel.image_end;
  if (fiber_.IsBetweenVariables(address, bytes))
    Enter(access).findings.Fail(Rule::kScalarFault, "the pointer has run past its local variable");
  return true;
}

Core& Core::Enter(const char* call) {
  Core& core = Current();
  core.poller.RestoreMemory();
  core.Work(kCallWork);
  core.findings.place.site = core.launch.sites.Capture(core.root_frame_, call);
  ++core.launch.profile.At(core.findings.place.site).calls;
  const uint32_t line = core.launch.code.Visit(core.findings.place.site, core.instructions_);
  core.timeline.Fetch(core.launch.instruction_caches[core.physical].Stall(line, core.costs));
  core.timeline.SpendScalar(core.findings.place.site, core.instructions_ * core.costs.instruction);
  core.instructions_ = 0;
  core.FreeScratch();
  return core;
}

Instruction& Core::Begin(Pipe pipe) {
  instruction_.pipe = pipe;
  instruction_.site = findings.place.site;
  instruction_.reads.clear();
  instruction_.writes.clear();
  instruction_.gm_reads.clear();
  instruction_.gm_writes.clear();
  instruction_.atomic = instruction_.writes_zeros = instruction_.bypasses_cache = false;
  instruction_.cost = {costs.call_issue};
  return instruction_;
}

bool Core::IsSynchronisedFor(Site site) const {
  return !launch.options.manual_sync && !launch.sites.IsOutOfLine(site);
}

// The compiler's automatic sync orders V with V, and S with every pipe. All else is up to the kernel.
void Core::Resolve(Pipe earlier_pipe, const Dependency& dependency) {
  const Pipe pipe = instruction_.pipe;
  const Site earlier_site = order.SiteOf(earlier_pipe, dependency.number);
  const bool within_vector = pipe == kVector && earlier_pipe == kVector;
  const bool with_scalar = pipe == kScalar || earlier_pipe == kScalar;
  const bool is_automatic = IsSynchronisedFor(instruction_.site) && IsSynchronisedFor(earlier_site);
  // The scalar unit has read its value by the time it issues anything else.
  if (!is_automatic && earlier_pipe == kScalar && !dependency.earlier_wrote) return;

  if (!is_automatic || !(within_vector || with_scalar)) {
    const std::string where = dependency.in_gm ? Describe({dependency.address, dependency.address + 1})
                                               : Format("the UB block at byte %lu", dependency.address);
    const char* remedy =
        !(within_vector || with_scalar) ? nullptr
        : !launch.options.manual_sync
            ? "Declare every __aicore__ function on the way to both inline: automatic sync skips the others."
        : within_vector ? "Put PipeBarrier<PIPE_V> between the two, since automatic sync is off."
                        : "Put SetFlag and WaitFlag between the two, since automatic sync is off.";
    findings.Report(pipe == earlier_pipe && !within_vector ? Rule::kCopyHazard : Rule::kPipeHazard,
                    Format("%s %s %s, which an earlier instruction on %s may still be %s", kPipeNames[pipe],
                           dependency.now_writes ? "writes" : "reads", where.c_str(),
                           kPipeNames[earlier_pipe], dependency.earlier_wrote ? "writing" : "reading"),
                    {block, earlier_site}, remedy);
  } else if (within_vector) {
    Barrier(kVector);
  } else {
    order.Await(pipe, earlier_pipe, dependency.number);
    timeline.Await(pipe, earlier_pipe);
  }
}

// The compiler cannot tell addresses in UB apart, so it orders all instructions that might share one. That
// costs time, but the checks do not rely on it: they go by the addresses.
void Core::TimeAutomaticSync() {
  const Pipe pipe = instruction_.pipe;
  if (pipe == kVector) timeline.Barrier(kVector);
  const Clock& known = order.KnownTo(pipe);
  const auto await = [&](Pipe earlier) {
    if (order.issued()[earlier] > known[earlier]) timeline.Await(pipe, earlier);
  };
  if (pipe != kScalar) {
    await(kScalar);
  } else if (!instruction_.reads.empty() || !instruction_.writes.empty()) {
    await(kVector);
    await(kMte2);
    if (!instruction_.writes.empty()) await(kMte3);
  }
}

void Core::Issue() {
  const Pipe pipe = instruction_.pipe;
  poller.Before(instruction_);
  if (pipe == kVector && launch.options.barrier_always) timeline.Barrier(kVector);
  const Clock& known = order.KnownTo(pipe);
  Dependencies dependencies;
  ub_history_.FindDependencies(instruction_, known, dependencies);
  if (!instruction_.gm_reads.empty() || !instruction_.gm_writes.empty()) {
    races_.clear();
    const double shared =
        launch.gm_history.CheckAndRecord(instruction_, order.issued()[pipe] + 1, known, dependencies, races_);
    poller.After(instruction_, races_);
    Cost& cost = instruction_.cost;
    cost.memory += shared * (cost.shared_memory - cost.memory);
    const GmSpan first = instruction_.gm_reads.empty() ? instruction_.gm_writes[0] : instruction_.gm_reads[0];
    if (pipe == kScalar && !instruction_.bypasses_cache && data_cache_.Misses(first.begin))
      cost.issue += costs.data_miss;
    launch.caches.Watch(physical, instruction_);
  }
  for (const Pipe earlier : {kScalar, kVector, kMte2, kMte3}) {
    if (dependencies[earlier].number > known[earlier]) Resolve(earlier, dependencies[earlier]);
  }
  if (IsSynchronisedFor(instruction_.site)) TimeAutomaticSync();
  // A scalar load or store is an address and one instruction, however long it takes.
  launch.code.Extend(pipe == kScalar ? 1 : instruction_.cost.issue / costs.instruction);
  ub_history_.Record(instruction_, order.Append(pipe, instruction_.site));
  timeline.Run(instruction_);
}

void Core::IssueVectorStep(Op op) {
  Cost& cost = Begin(kVector).cost;
  cost.issue = costs.vector_call;
  cost.busy = costs[op].rate;
  cost.latency = costs[op].startup;
  Issue();
  Barrier(kVector);
}

void Core::SetFlag(Pipe from, Pipe to, int32_t id) {
  order.SetFlag(from, to, id);
  timeline.SetFlag(from, to, id);
}

void Core::WaitFlag(Pipe from, Pipe to, int32_t id) {
  order.WaitFlag(from, to, id);
  timeline.WaitFlag(from, to, id);
}

void Core::Barrier(Pipe pipe) {
  if (pipe == kPipeCount) {
    order.BarrierAll();
    timeline.WaitUntil(kScalar, timeline.End());
  } else {
    order.Barrier(pipe);
    timeline.Barrier(pipe);
  }
}

void Core::Meet(uint32_t cores, uint64_t counters) {
  if (launch.options.blocks > launch.chip.cores) {
    findings.Fail(Rule::kSyncAll,
                  Format("%u blocks cannot meet on %u cores", launch.options.blocks, launch.chip.cores));
  }
  Barrier(kPipeCount);
  poller.ReportRaces();
  waiting = Waiting{findings.place.site, cores, counters, nullptr, {}};
  Yield();
}

void Core::Wait(const char* complaint, std::function<bool()> is_over) {
  waiting = Waiting{findings.place.site, 0, 0, complaint, std::move(is_over)};
  Yield();
}

Values Core::Scratch(size_t bytes) {
  if (scratch_used_ == scratch_.size()) scratch_.emplace_back();
  std::vector<uint8_t>& memory = scratch_[scratch_used_++];
  bytes = RoundUp(bytes + 1, kBlockBytes);
  if (memory.size() < 2 * bytes) memory.resize(2 * bytes);
  return {memory.data(), memory.data() + bytes};
}

void Core::CheckRange(const char* name, int64_t value, int64_t low, int64_t high) {
  if (value < low || value > high)
    findings.Fail(Rule::kParameter, Format("%s is %ld, outside %ld to %ld", name, value, low, high));
}

}  // namespace cannery::sim
