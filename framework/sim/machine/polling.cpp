#include "machine/polling.h"

#include <utility>

#include "machine/core.h"

namespace cannery::sim {
namespace {

// A loop may poll a counter of each core, and a flag takes at most a cache line.
constexpr size_t kMaxPolledSpans = 128;
constexpr uint64_t kMaxSignalBytes = kCacheLineBytes, kMaxPollBytes = kMaxPolledSpans * kMaxSignalBytes;

GmSpan HullOf(const std::vector<GmSpan>& spans) { return {spans.front().begin, spans.back().end}; }

}  // namespace

void Poller::Before(const Instruction& instruction) {
  if (!instruction.gm_writes.empty()) {
    if (instruction.pipe == kMte3 && HasSeenStoresEnd(kScalar))
      settled_tick_ = core_.launch.gm_history.handovers.LastTick(core_.block);
    ReportRaces();
    recent_reads_.clear();
    return;
  }
  const bool is_scalar = instruction.pipe == kScalar;
  vector_has_run_ |= instruction.pipe == kVector;
  scalar_has_read_ |= is_scalar && instruction.writes.empty();
  if (instruction.gm_reads.empty()) return;

  const GmSpan span = HullOf(instruction.gm_reads);
  reads_memory_ =
      !is_scalar || instruction.bypasses_cache || !core_.launch.caches.Holds(core_.physical, span.begin);
  const bool may_poll = span.end - span.begin <= kMaxPollBytes && IsRepeat(span) && scalar_has_read_;
  const bool computes = vector_has_run_;
  scalar_has_read_ = vector_has_run_ = false;
  if (!may_poll) {
    repeats_ = 0;
  } else if (!reads_memory_) {
    // Ordinary loops also read cached GM again, such as their tiling data. So it takes very many reads.
    GiveWay(4096, 4'000'000);
  } else if (!ConfirmPoll(instruction.site)) {
    computes ? GiveWay(256, 200'000) : GiveWay(1, 20'000);
    ConfirmPoll(instruction.site);
  }
}

bool Poller::IsRepeat(GmSpan span) {
  for (const GmSpan earlier : recent_reads_) {
    if (earlier.begin == span.begin && earlier.end == span.end) return true;
  }
  if (recent_reads_.size() == kMaxPolledSpans) recent_reads_.clear();
  recent_reads_.push_back(span);
  return false;
}

bool Poller::ConfirmPoll(Site site) {
  const auto at_site = [site](const Race& race) { return race.Reader().site == site; };
  const auto excused = std::remove_if(held_races_.begin(), held_races_.end(), at_site);
  if (excused == held_races_.end()) return false;
  held_races_.erase(excused, held_races_.end());
  core_.launch.gm_history.polls.insert(site);
  return true;
}

// Lets the other cores run once in `every` repeated reads. After `hopeless` of them during which no core has
// stored anything, it waits for a store, and so ends in a deadlock if none comes.
void Poller::GiveWay(uint64_t every, uint64_t hopeless) {
  const uint64_t& stores = core_.launch.signals.stores;
  if (stores != stores_seen_) stores_seen_ = stores, repeats_ = 0;
  if (++repeats_ % every != 0) return;
  const bool needs_store = repeats_ >= hopeless && !core_.findings.IsAllowed(Rule::kDeadlock);
  giving_way_ = reads_memory_;
  core_.Wait("it keeps reading GM that no core is left to change",
             [this, &stores, needs_store] { return !needs_store || stores != stores_seen_; });
  giving_way_ = false;
}

void Poller::After(const Instruction& instruction, std::vector<Race>& races) {
  Launch& launch = core_.launch;
  const bool writes = !instruction.gm_writes.empty();
  const GmSpan span = HullOf(writes ? instruction.gm_writes : instruction.gm_reads);
  for (Race& race : races) {
    if (core_.findings.IsAllowed(Rule::kCoreRace)) break;
    Core* reader = race.earlier_wrote ? nullptr : launch.WaitingCore(race.earlier.block);
    if (reader && reader->poller.giving_way_) {
      reader->poller.held_races_.push_back(race);
    } else if (!writes && reads_memory_ && span.end - span.begin <= kMaxPollBytes &&
               ServeOlderValue(race.bytes)) {
      held_races_.push_back(race);
    } else {
      Report(core_.findings, race);
    }
  }
  launch.signals.stores += writes;
  if (launch.options.blocks == 1) return;
  if (writes && span.end - span.begin <= kMaxSignalBytes) {
    for (const GmSpan part : instruction.gm_writes) Send(part, instruction.pipe);
  } else if (!writes && launch.gm_history.polls.count(instruction.site)) {
    Receive(span, instruction.pipe);
  }
}

bool Poller::ServeOlderValue(GmSpan span) {
  const auto& lines = core_.launch.signals.lines;
  for (uint64_t address = span.begin; address < span.end; ++address) {
    const auto line = lines.find(address / kCacheLineBytes);
    const uint32_t offset = address % kCacheLineBytes;
    if (line == lines.end() || !(line->second.stored_bytes >> offset & 1)) return false;
    uint8_t* byte = core_.launch.gm.Bytes(address);
    hidden_bytes_.emplace_back(byte, *byte);
    *byte = line->second.before[offset];
  }
  return true;
}

void Poller::RestoreMemory() {
  for (; !hidden_bytes_.empty(); hidden_bytes_.pop_back())
    *hidden_bytes_.back().first = hidden_bytes_.back().second;
}

bool Poller::HasSeenStoresEnd(Pipe pipe) {
  return pipe == kMte3 || core_.order.KnownTo(pipe)[kMte3] == core_.order.issued()[kMte3];
}

Signals::Sender Poller::SenderOn(Pipe pipe) {
  const uint32_t last_tick = core_.launch.gm_history.handovers.LastTick(core_.block);
  return {core_.block, HasSeenStoresEnd(pipe) ? last_tick : settled_tick_, core_.timeline.End()};
}

void Poller::Receive(const Signals::Sender& sender, Pipe pipe, double delay) {
  if (sender.time == 0) return;
  if (sender.block != core_.block)
    core_.launch.gm_history.handovers.Learn(core_.block, sender.block, sender.tick);
  core_.timeline.WaitUntil(pipe, sender.time + delay);
}

void Poller::Send(GmSpan span, Pipe pipe) {
  Launch& launch = core_.launch;
  for (uint64_t address = span.begin; address < span.end;) {
    Signals::Line& line = launch.signals.lines[address / kCacheLineBytes];
    line.senders[core_.block] = SenderOn(pipe);
    do {
      line.before[address % kCacheLineBytes] = *launch.gm.Bytes(address);
      line.stored_bytes |= uint64_t{1} << address % kCacheLineBytes;
    } while (++address < span.end && address % kCacheLineBytes != 0);
  }
}

void Poller::Receive(GmSpan span, Pipe pipe) {
  Launch& launch = core_.launch;
  for (uint64_t number = span.begin / kCacheLineBytes; number * kCacheLineBytes < span.end; ++number) {
    const auto line = launch.signals.lines.find(number);
    if (line == launch.signals.lines.end()) continue;
    for (const auto& [block, sender] : line->second.senders) {
      if (block != core_.block) Receive(sender, pipe, core_.costs.store_latency);
    }
  }
}

void Poller::ReportRaces() {
  for (const Race& race : std::exchange(held_races_, {})) {
    if (!core_.launch.gm_history.polls.count(race.Reader().site)) Report(core_.findings, race);
  }
}

}  // namespace cannery::sim
