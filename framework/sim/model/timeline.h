// The clocks of one core's pipes. Instructions enter a pipe in order and overlap until something waits.
#pragma once

#include "model/costs.h"
#include "model/profile.h"

namespace cannery::sim {

class Timeline {
 public:
  Timeline(const Costs& costs, Profile& profile, uint32_t core, double start);

  void SpendScalar(Site site, double cycles);
  void Run(const Instruction& instruction);

  void Barrier(Pipe pipe) { WaitUntil(pipe, done_[pipe]); }
  void Await(Pipe waiter, Pipe pipe) { WaitUntil(waiter, Drained(pipe) + costs_.flag_latency); }
  void SetFlag(Pipe from, Pipe to, int32_t id) { flags_[from][to][id] = Drained(from) + costs_.flag_latency; }
  void WaitFlag(Pipe from, Pipe to, int32_t id) { WaitUntil(to, flags_[from][to][id]); }
  void WaitUntil(Pipe pipe, double time);

  double now() const { return free_[kScalar]; }
  // When every pipe will be idle.
  double End() const;

 private:
  double Drained(Pipe pipe) const;
  void Account(Site site, Pipe pipe, double start, double end);

  const Costs& costs_;
  Profile& profile_;
  uint32_t core_;
  PipeCycles free_, done_;  // when each pipe can start more, and when its results are ready
  double memory_free_;
  double flags_[kPipeCount][kPipeCount][kEventIds] = {};
};

}  // namespace cannery::sim
