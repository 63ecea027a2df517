// Who last touched each byte of GM: races between cores, and dependencies between the pipes of one.
#pragma once

#include <unordered_set>
#include <vector>

#include "checks/handovers.h"
#include "checks/interval_map.h"
#include "checks/ub_history.h"

namespace cannery::sim {

// An access by some core.
struct Touch {
  Place place;
  uint32_t tick = 0;
  uint32_t number = 0;  // of the instruction; 0 if there was none
  Pipe pipe = kScalar;
};

// Two cores on the same bytes with nothing to order them.
struct Race {
  GmSpan bytes;
  Place now, earlier;
  bool writes, earlier_wrote;

  Place Reader() const { return writes ? earlier : now; }
};

void Report(Findings& findings, const Race& race);

class GmHistory {
 public:
  GmHistory(uint32_t blocks, Findings& findings) : handovers(blocks), findings_(findings) {}

  // Adds races with other cores to `races`, and the core's own unfinished instructions to `found`.
  // Returns the share of the bytes that another core has touched in the same way since the last SyncAll.
  double CheckAndRecord(const Instruction& instruction, uint32_t number, const Clock& known,
                        Dependencies& found, std::vector<Race>& races);

  Handovers handovers;
  std::unordered_set<Site> polls;  // reads that wait for another core's store, and so race with none

 private:
  // The last access, and the last concurrent one by another core. Cores take turns, so these two are enough.
  struct Touches {
    Touch last, rival;
  };
  // Two cores may access one byte in the same way, unless both write it. Writing zeros is a kind of its own,
  // because every core does that to prepare a SyncAll workspace.
  enum Kind { kRead, kWrite, kAtomic, kZero, kKindCount };
  using State = std::array<Touches, kKindCount>;

  bool IsConcurrent(const Touch& earlier) const;
  uint64_t Check(GmSpan span, const Touch& now, Kind kind, const Clock& known, Dependencies& found,
                 std::vector<Race>& races);
  void CheckScalarLines(GmSpan span, const Touch& now, bool cached);

  Findings& findings_;
  IntervalMap<State> bytes_;
  IntervalMap<Touch> scalar_lines_;
};

}  // namespace cannery::sim
