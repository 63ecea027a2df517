// The clocks of one core's pipes. Instructions enter a pipe in order and overlap until something waits.
#pragma once

#include "model/costs.h"
#include "model/profile.h"

namespace cannery::sim {

class Timeline {
 public:
  Timeline(const Costs& costs, Profile& profile, uint32_t core, double start);

  void SpendScalar(Site site, double cycles);
  // The scalar unit waits for code. The vendor's profiler does not count that as its time either.
  void Fetch(double cycles) {
    free_[kScalar] += cycles;
    profile_.fetch_cycles += cycles;
  }
  void Run(const Instruction& instruction);

  void Barrier(Pipe pipe) { WaitUntil(pipe, done_[pipe]); }
  // A wait that automatic sync inserts. It costs nothing if `pipe` has had no work since the previous one.
  void Await(Pipe waiter, Pipe pipe);
  void SetFlag(Pipe from, Pipe to, int32_t id) { flags_[from][to][id] = Drained(from) + costs_.flag_latency; }
  void WaitFlag(Pipe from, Pipe to, int32_t id) { WaitUntil(to, flags_[from][to][id]); }
  void WaitUntil(Pipe pipe, double time);

  // When another pipe could learn that this one has finished what it has been given.
  double Signalled(Pipe pipe) const { return Drained(pipe) + costs_.flag_latency; }
  double now() const { return free_[kScalar]; }
  // When every pipe will be idle.
  double End() const;

 private:
  // How many instructions can wait for a pipe before the scalar unit has to. Guess: the vendor's guide says
  // that a run of 32 fills a queue.
  static constexpr uint32_t kQueueDepth = 32;

  double Drained(Pipe pipe) const;
  void Account(Site site, Pipe pipe, double start, double end);

  const Costs& costs_;
  Profile& profile_;
  uint32_t core_;
  PipeCycles free_, done_;  // when each pipe can start more, and when its results are ready
  double memory_free_;
  uint32_t issued_[kPipeCount] = {}, awaited_[kPipeCount][kPipeCount] = {};
  double starts_[kPipeCount][kQueueDepth] = {};  // of each pipe's last instructions
  double flags_[kPipeCount][kPipeCount][kEventIds] = {};
};

}  // namespace cannery::sim
