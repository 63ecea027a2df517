#include "machine/launch.h"

#include <cstring>
#include <stdexcept>

#include "machine/core.h"

namespace cannery::sim {
namespace {

uint32_t CheckedBlocks(uint32_t blocks) {
  if (blocks < 1 || blocks > UINT16_MAX)
    throw std::invalid_argument(Format("blocks must be 1 to 65535, got %u", blocks));
  return blocks;
}

}  // namespace

Launch::Launch(const CannerySimKernel& to_run, const CannerySimBuffer* buffers, uint32_t count,
               const CannerySimOptions& given)
    : kernel(to_run),
      options(given),
      chip(FindChip(given.soc)),
      costs(CostsOf(chip, given.scale)),
      sites(kernel.path, kernel.image_begin),
      findings(given.collect),
      gm(buffers, count, findings),
      gm_history(CheckedBlocks(given.blocks), findings),
      caches(findings),
      core_ends_(std::min(given.blocks, chip.cores)) {
  if (count != kernel.entry->arguments) {
    throw std::invalid_argument(
        Format("the kernel takes %u arguments, got %u", kernel.entry->arguments, count));
  }
  if (kernel.entry->architecture != chip.architecture) {
    throw std::invalid_argument(
        Format("the kernel was compiled for another architecture than that of %s", chip.soc));
  }
  profile.keeps_events = given.timeline;
}

Launch::~Launch() = default;

bool Launch::Advance() {
  if (running_.empty() && next_block_ < options.blocks) {
    running_[next_block_] = std::make_unique<Core>(*this, next_block_, core_ends_[next_block_ % cores()]);
    ++next_block_;
  } else if (running_.empty()) {
    ReleaseWaitingCores();
  }

  Core& core = *running_.begin()->second;
  if (core.Resume()) {
    core_ends_[core.physical] = core.timeline.End();
    running_.erase(running_.begin());
    ++finished_blocks_;
  } else if (core.meeting.cores != 0) {
    waiting_.insert(running_.extract(running_.begin()));
  }
  if (finished_blocks_ < options.blocks) return false;
  gm.CheckOutputsDefined();
  return true;
}

// Each core adds one to its own counter and polls until all agree, so the counters must start out at zero.
void Launch::CountSoftwareSync(const Core& first, uint32_t party) {
  const int32_t expected = sync_counts_[first.meeting.counters]++, next = expected + 1;
  for (uint32_t block = 0; block < party; ++block) {
    uint8_t* counter = gm.Bytes(first.meeting.counters + block * kBlockBytes);
    if (memcmp(counter, &expected, sizeof(expected)) != 0) {
      findings.Report(Rule::kSyncAll,
                      Format("the counter of core %u was not zeroed, or was overwritten since", block));
    }
    memcpy(counter, &next, sizeof(next));
  }
}

void Launch::ReleaseWaitingCores() {
  const Core& first = *waiting_.begin()->second;
  const uint32_t party = first.meeting.cores;
  findings.place = {first.block, first.meeting.site};
  double last_arrival = 0;
  for (uint32_t block = 0; block < party; ++block) {
    const auto other = waiting_.find(block);
    if (other == waiting_.end())
      findings.Fail(Rule::kDeadlock, Format("core %u ends without reaching this SyncAll", block));
    const Core::Meeting& meeting = other->second->meeting;
    if (meeting.cores != party || meeting.counters != first.meeting.counters) {
      findings.Fail(Rule::kDeadlock, Format("core %u waits in another kind of SyncAll", block),
                    {block, meeting.site});
    }
    last_arrival = std::max(last_arrival, other->second->timeline.End());
  }
  if (first.meeting.counters != 0) CountSoftwareSync(first, party);
  for (uint32_t block = 0; block < party; ++block) {
    Core& core = *running_.insert(waiting_.extract(block)).position->second;
    core.meeting = {};
    core.timeline.WaitUntil(kScalar, last_arrival + costs.sync_all);
    gm_history.PassSync(block);
  }
}

double Launch::Cycles() const {
  return costs.launch + costs.launch_per_core * cores() +
         *std::max_element(core_ends_.begin(), core_ends_.end());
}

}  // namespace cannery::sim
