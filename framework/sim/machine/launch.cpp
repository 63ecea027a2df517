#include "machine/launch.h"

#include <cstring>
#include <numeric>
#include <stdexcept>

#include "machine/core.h"

namespace cannery::sim {
namespace {

uint32_t CheckedBlocks(uint32_t blocks) {
  if (blocks < 1 || blocks > UINT16_MAX)
    throw std::invalid_argument(Format("blocks must be 1 to 65535, got %u", blocks));
  return blocks;
}

void CheckTilingKey(const TilingKeys& compiled, uint64_t key) {
  std::string known;
  for (uint32_t i = 0; i < compiled.count; ++i) {
    if (compiled.keys[i] == key) return;
    known += Format("%s%lu", i ? ", " : "", compiled.keys[i]);
  }
  throw std::invalid_argument(
      Format("the tiling key is %lu, and the kernel has only %s: CANN compiles the keys that TILING_KEY_IS "
             "names, or else only 0",
             key, known.c_str()));
}

std::vector<std::string> ArgumentsOf(const Entry& entry, const CannerySimBuffer* buffers, uint32_t count) {
  if (count != strlen(entry.parameters))
    throw std::invalid_argument(
        Format("the kernel takes %zu arguments, got %u", strlen(entry.parameters), count));
  std::vector<std::string> arguments;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t bytes = entry.parameter_bytes[i];
    const bool is_pointer = entry.parameters[i] == 'P';
    if (!is_pointer && (buffers[i].bytes != bytes || !buffers[i].data)) {
      throw std::invalid_argument(
          Format("argument %u is passed by value and takes %u bytes, got %lu", i, bytes, buffers[i].bytes));
    }
    const void* value = is_pointer ? &buffers[i].data : static_cast<const void*>(buffers[i].data);
    arguments.emplace_back(static_cast<const char*>(value), bytes);
  }
  return arguments;
}

// An argument that is passed by value keeps its number, but has no GM, and no pointer comes near it.
std::vector<CannerySimBuffer> MemoryOf(const Entry& entry, const CannerySimBuffer* buffers, uint32_t count) {
  std::vector<CannerySimBuffer> memory(buffers, buffers + count);
  for (size_t i = 0; entry.parameters[i]; ++i) {
    if (entry.parameters[i] != 'P') memory[i] = {reinterpret_cast<void*>(uintptr_t{1} << 62), 0};
  }
  return memory;
}

}  // namespace

Launch::Launch(const CannerySimKernel& to_run, const CannerySimBuffer* buffers, uint32_t count,
               const CannerySimOptions& given)
    : kernel(to_run),
      options(given),
      chip(FindChip(given.soc)),
      costs(CostsOf(chip, given.scale)),
      arguments(ArgumentsOf(*kernel.entry, buffers, count - given.reachable)),
      sites(kernel.path, kernel.image_begin, *kernel.entry),
      findings(given.collect, given.allow, sites),
      gm(MemoryOf(*kernel.entry, buffers, count), findings),
      gm_history(CheckedBlocks(given.blocks), findings),
      caches(findings),
      memory(costs, std::min(given.blocks, chip.cores)),
      instruction_caches(chip.cores),
      trap_guard_(Core::OnTrap),
      next_blocks_(std::min(given.blocks, chip.cores)),
      core_ends_(next_blocks_.size()) {
  if (kernel.entry->architecture != chip.architecture) {
    throw std::invalid_argument(
        Format("the kernel was compiled for another architecture than that of %s", chip.soc));
  }
  if (kernel.tiling_keys) CheckTilingKey(*kernel.tiling_keys, given.tiling_key);
  std::iota(next_blocks_.begin(), next_blocks_.end(), 0);
  profile.keeps_events = given.timeline;
}

Launch::~Launch() = default;

bool Launch::Advance() {
  if (running_.empty() && !StartBlock() && !ReleaseMeeting() && !ReleaseOne()) ReportDeadlock();

  Core& core = *running_.front();
  if (core.Resume()) {
    core_ends_[core.physical] = core.timeline.End();
    next_blocks_[core.physical] = core.block + cores();
    running_.pop_front();
    ++finished_blocks_;
  } else if (core.waiting) {
    waiting_.splice(waiting_.end(), running_, running_.begin());
  }
  if (finished_blocks_ == options.blocks) {
    gm.CheckOutputsDefined();
    return true;
  }
  // A core that is in the middle of its work notices this itself, and knows its line.
  if (running_.empty() && IsOutOfTime()) FailForTime();
  return false;
}

bool Launch::IsOutOfTime() const {
  return options.timeout > 0 &&
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() > options.timeout;
}

void Launch::FailForTime() {
  findings.Fail(Rule::kTimeout, Format("the launch has not ended after %g seconds", options.timeout));
}

bool Launch::StartBlock() {
  uint32_t& block = *std::min_element(next_blocks_.begin(), next_blocks_.end());
  if (block >= options.blocks) return false;
  running_.push_back(std::make_unique<Core>(*this, block, core_ends_[block % cores()]));
  block = UINT32_MAX;
  return true;
}

Core* Launch::WaitingCore(uint32_t block) const {
  for (const auto& core : waiting_) {
    if (core->block == block) return core.get();
  }
  return nullptr;
}

void Launch::Release(uint32_t block) {
  const auto core = std::find_if(waiting_.begin(), waiting_.end(),
                                 [&](const auto& other) { return other->block == block; });
  (*core)->waiting.reset();
  running_.splice(running_.end(), waiting_, core);
}

bool Launch::ReleaseOne() {
  for (const auto& core : waiting_) {
    if (!core->waiting->is_over || !core->waiting->is_over()) continue;
    Release(core->block);
    return true;
  }
  return false;
}

// Each core adds one to its own counter and polls until all agree, so the counters must start out at zero.
void Launch::CountSoftwareSync(const Core& first, uint32_t party) {
  const int32_t expected = sync_counts_[first.waiting->counters]++, next = expected + 1;
  for (uint32_t block = 0; block < party; ++block) {
    uint8_t* counter = gm.Bytes(first.waiting->counters + block * kBlockBytes);
    if (memcmp(counter, &expected, sizeof(expected)) != 0) {
      findings.Report(Rule::kSyncAll,
                      Format("the counter of core %u was not zeroed, or was overwritten since", block));
    }
    memcpy(counter, &next, sizeof(next));
  }
}

// Every SyncAll includes block 0.
bool Launch::ReleaseMeeting() {
  const Core* first = WaitingCore(0);
  const uint32_t party = first ? first->waiting->cores : 0;
  if (party == 0) return false;
  double last_arrival = 0;
  for (uint32_t block = 0; block < party; ++block) {
    const Core* other = WaitingCore(block);
    if (!other || other->waiting->cores != party || other->waiting->counters != first->waiting->counters)
      return false;
    last_arrival = std::max(last_arrival, other->timeline.End());
  }
  findings.place = {0, first->waiting->site};
  if (first->waiting->counters != 0) CountSoftwareSync(*first, party);
  gm_history.handovers.Meet(party);
  for (uint32_t block = 0; block < party; ++block) {
    Release(block);
    running_.back()->timeline.WaitUntil(kScalar, last_arrival + costs.sync_all);
  }
  return true;
}

void Launch::ReportDeadlock() {
  // A core that waits for something else is why the others wait in SyncAll.
  waiting_.sort([](const auto& a, const auto& b) {
    return std::pair(!a->waiting->complaint, a->block) < std::pair(!b->waiting->complaint, b->block);
  });
  const Core::Waiting& first = *waiting_.front()->waiting;
  findings.place = {waiting_.front()->block, first.site};
  if (first.complaint) findings.Fail(Rule::kDeadlock, first.complaint);
  for (uint32_t block = 0;; ++block) {
    const Core* other = WaitingCore(block);
    if (!other) findings.Fail(Rule::kDeadlock, Format("core %u ends without reaching this SyncAll", block));
    if (other->waiting->cores != first.cores || other->waiting->counters != first.counters) {
      findings.Fail(Rule::kDeadlock, Format("core %u waits in another kind of SyncAll", block),
                    {block, other->waiting->site});
    }
  }
}

double Launch::Cycles() const {
  return costs.launch + costs.launch_per_core * cores() +
         *std::max_element(core_ends_.begin(), core_ends_.end());
}

}  // namespace cannery::sim
