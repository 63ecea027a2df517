#include "model/timeline.h"

#include <algorithm>
#include <utility>

namespace cannery::sim {

Timeline::Timeline(const Costs& costs, Profile& profile, uint32_t core, double start)
    : costs_(costs), profile_(profile), core_(core), memory_free_(start) {
  free_.fill(start);
  done_.fill(start);
}

// An instruction is charged with the time by which it keeps its pipe occupied beyond the one before.
void Timeline::Account(Site site, Pipe pipe, double start, double end) {
  start = std::max(start, done_[pipe]);
  if (end <= start) return;
  done_[pipe] = end;
  profile_.At(site).cycles[pipe] += end - start;
  if (!profile_.keeps_events) return;
  Profile::Event* last = profile_.events.empty() ? nullptr : &profile_.events.back();
  if (last && last->core == core_ && last->site == site && last->pipe == pipe && last->end == start) {
    last->end = end;
  } else {
    profile_.events.push_back({core_, site, pipe, start, end});
  }
}

void Timeline::SpendScalar(Site site, double cycles) {
  Account(site, kScalar, now(), now() + cycles);
  free_[kScalar] += cycles;
}

void Timeline::Run(const Instruction& instruction) {
  const Cost& cost = instruction.cost;
  const Pipe pipe = instruction.pipe;
  SpendScalar(instruction.site, cost.issue);
  double& start = starts_[pipe][issued_[pipe]++ % kQueueDepth];
  if (pipe == kScalar) return;
  WaitUntil(kScalar, start);
  start = std::max(free_[pipe], now());
  free_[pipe] = start + std::max(cost.busy, cost.memory);
  // Loads and stores draw on one share of the bandwidth: together they cannot run ahead of it.
  if (cost.memory > 0) free_[pipe] = std::max(free_[pipe], memory_free_ += cost.memory);
  Account(instruction.site, pipe, start, free_[pipe] + cost.latency);
}

void Timeline::Await(Pipe waiter, Pipe pipe) {
  if (std::exchange(awaited_[waiter][pipe], issued_[pipe]) != issued_[pipe])
    WaitUntil(waiter, Drained(pipe) + costs_.flag_latency);
}

void Timeline::WaitUntil(Pipe pipe, double time) { free_[pipe] = std::max(free_[pipe], time); }

double Timeline::Drained(Pipe pipe) const { return std::max({done_[pipe], free_[pipe], now()}); }

double Timeline::End() const { return std::max({Drained(kVector), Drained(kMte2), Drained(kMte3)}); }

}  // namespace cannery::sim
