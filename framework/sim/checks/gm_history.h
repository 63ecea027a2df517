// Who last touched each byte of GM: races between cores, and dependencies between the pipes of one.
#pragma once

#include <vector>

#include "checks/interval_map.h"
#include "checks/ub_history.h"

namespace cannery::sim {

// An access by some core, and how many SyncAll calls that core had passed by then.
struct Touch {
  Place place;
  uint32_t epoch = 0;
  uint32_t number = 0;  // of the instruction; 0 if there was none
  Pipe pipe = kScalar;
};

class GmHistory {
 public:
  GmHistory(uint32_t blocks, Findings& findings) : findings_(findings), epochs_(blocks) {}

  void PassSync(uint32_t block) { ++epochs_[block]; }
  // Reports races with other cores, and adds the core's own unfinished instructions to `found`.
  // Returns the share of the bytes that another core has touched in the same way since the last SyncAll.
  double CheckAndRecord(const Instruction& instruction, uint32_t number, const Clock& known,
                        Dependencies& found);

 private:
  // Cores take turns, so one rival is enough to remember.
  struct Touches {
    Touch last, rival;
  };
  // Two cores may do the same thing to one byte, unless it is a plain write. Zeroing is apart because that
  // is how every core prepares a SyncAll workspace.
  enum Kind { kRead, kWrite, kAtomic, kZero, kKindCount };
  using State = std::array<Touches, kKindCount>;

  bool IsConcurrent(const Touch& earlier) const;
  uint64_t Check(GmSpan span, const Touch& now, Kind kind, const Clock& known, Dependencies& found);
  void CheckScalarLines(GmSpan span, const Touch& now);

  Findings& findings_;
  std::vector<uint32_t> epochs_;
  IntervalMap<State> bytes_;
  IntervalMap<Touch> scalar_lines_;
};

}  // namespace cannery::sim
