// What each pipe of a core knows to have finished, and the flags that pass this knowledge on.
#pragma once

#include <array>
#include <memory>

#include "base/chip.h"
#include "base/instruction.h"
#include "checks/findings.h"

namespace cannery::sim {

// Instructions are numbered from 1 on each pipe. A clock holds one such number for each pipe.
using Clock = std::array<uint32_t, kPipeCount>;

class PipeOrder {
 public:
  explicit PipeOrder(Findings& findings)
      : findings_(findings), recent_(new Recent[kPipeCount * kRemembered]) {}

  // What has finished before the next instruction on `pipe` starts.
  const Clock& KnownTo(Pipe pipe);
  const Clock& issued() const { return issued_; }
  uint32_t Append(Pipe pipe, Site site);
  // kNoSite if the instruction is too long ago.
  Site SiteOf(Pipe pipe, uint32_t number) const;

  void Barrier(Pipe pipe) { known_[pipe][pipe] = issued_[pipe]; }
  void BarrierAll();
  // A wait that automatic sync inserts. It covers `pipe` only up to the instruction that made it necessary.
  void Await(Pipe waiter, Pipe pipe, uint32_t number);

  void SetFlag(Pipe from, Pipe to, int32_t id);
  void WaitFlag(Pipe from, Pipe to, int32_t id);
  int32_t NextEventId(Pipe from, Pipe to, bool reserve);
  void ReleaseEventId(Pipe from, Pipe to, int32_t id);
  void ReleaseEventIds();
  void CheckNoFlagLeft();

  static constexpr uint32_t kMutexIds = 32, kKernelMutexIds = 28;
  // Returns whether another pipe was the last to hold it.
  bool Lock(Pipe pipe, uint32_t id);
  void Unlock(Pipe pipe, uint32_t id);

 private:
  static constexpr uint32_t kRemembered = 1024;

  struct Recent {
    Site site;
    Clock known;
  };
  struct Flag {
    uint32_t sets = 0;  // more than one only after a finding
    bool reserved = false;
    Site site = kNoSite;
    Clock known = {};
  };
  struct Mutex {
    Pipe holder = kPipeCount, last_holder = kPipeCount;
    Site site = kNoSite;
    Clock known = {};
  };

  const Recent* Recall(Pipe pipe, uint32_t number) const;
  Flag& FlagOf(Pipe from, Pipe to, int32_t id);

  Findings& findings_;
  Clock issued_ = {};
  Clock known_[kPipeCount] = {};
  std::unique_ptr<Recent[]> recent_;
  Mutex mutexes_[kMutexIds];
  Flag flags_[kPipeCount][kPipeCount][kEventIds];
};

}  // namespace cannery::sim
