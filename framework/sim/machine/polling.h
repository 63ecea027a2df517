// Cores that wait for each other by reading GM again and again.
//
// A read of bytes that another core stores to is a race, unless the reader is polling. Only its next steps
// tell the two apart, so the race is held back. If the store has already been made, the read gets the value
// from before the store, as it could on the device. A core that then reads the same bytes again was polling,
// and the race is dropped. If the core stores, syncs or ends instead, the race is reported.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "base/chip.h"
#include "checks/gm_history.h"

namespace cannery::sim {

class Core;

// What the cores of a launch tell each other: small stores, which another core may poll for, and the
// messages of calls/core_sync.cpp.
struct Signals {
  // The block's accesses to GM up to `tick` are over at `time`.
  struct Sender {
    uint32_t block = 0, tick = 0;
    double time = 0;
  };
  struct Mailbox {
    Sender last;
    uint64_t turns = 0;
  };
  struct CoreFlag {
    struct Round {
      std::vector<Sender> senders;
      uint32_t receivers = 0;
    };

    std::map<uint32_t, uint64_t> sets, waits;  // by block
    std::map<uint64_t, Round> rounds;
  };
  struct Line {
    uint8_t before[kCacheLineBytes];     // each byte as it was before its last store
    uint64_t stored_bytes = 0;           // one bit a byte
    std::map<uint32_t, Sender> senders;  // by block
  };

  std::unordered_map<uint64_t, Line> lines;  // by address / kCacheLineBytes
  uint64_t stores = 0;                       // of any size
  std::map<uint64_t, Mailbox> mailboxes;     // by address
  std::map<uint32_t, CoreFlag> core_flags;
};

// One core's part.
class Poller {
 public:
  explicit Poller(Core& core) : core_(core) {}

  // Sees each instruction before the checks do, and lets the other cores run if this one is polling.
  void Before(const Instruction& instruction);
  // Sees each access to GM after the checks, with the races that they found.
  void After(const Instruction& instruction, std::vector<Race>& races);
  // Puts the newest values back, once a read has taken the older ones.
  void RestoreMemory();
  // Reports the races that were held back: the core has gone on to other work, so it was not polling.
  void ReportRaces();

  // Describes a signal that `pipe` sends now. It covers only the stores that the pipe has waited for.
  Signals::Sender SenderOn(Pipe pipe);
  void Receive(const Signals::Sender& sender, Pipe pipe, double delay);

 private:
  bool IsRepeat(GmSpan span);
  bool ConfirmPoll(Site site);
  void GiveWay(uint64_t every, uint64_t hopeless);
  bool ServeOlderValue(GmSpan span);
  bool HasSeenStoresEnd(Pipe pipe);
  void Send(GmSpan span, Pipe pipe);
  void Receive(GmSpan span, Pipe pipe);

  Core& core_;
  std::vector<GmSpan> recent_reads_;  // since the core's last store
  uint64_t repeats_ = 0, stores_seen_ = 0;
  uint32_t settled_tick_ = 0;  // the scalar unit has waited for all of the core's stores up to this tick
  bool scalar_has_read_ = false, vector_has_run_ = false, reads_memory_ = false, giving_way_ = false;
  std::vector<Race> held_races_;
  std::vector<std::pair<uint8_t*, uint8_t>> hidden_bytes_;
};

}  // namespace cannery::sim
