// What each core knows the others to have done in GM: through SyncAll, or by polling for a store of theirs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cannery::sim {

// Each block numbers its accesses to GM from 1. These are its ticks.
class Handovers {
 public:
  explicit Handovers(uint32_t blocks) : ticks_(blocks), known_(blocks) {}

  uint32_t NextTick(uint32_t block) { return ++ticks_[block]; }
  uint32_t LastTick(uint32_t block) const { return ticks_[block]; }

  // Whether `block` knows that access number `tick` of `other` has ended. If the two are the same block, it
  // knows this of the accesses before its last SyncAll.
  bool Knows(uint32_t block, uint32_t other, uint32_t tick) const {
    return other < known_[block].size() && tick <= known_[block][other];
  }

  // `block` learns what `other` did up to `tick`, and all that `other` knows.
  void Learn(uint32_t block, uint32_t other, uint32_t tick) {
    std::vector<uint32_t>& known = known_[block];
    known.resize(std::max<size_t>({known.size(), known_[other].size(), other + size_t{1}}));
    for (size_t i = 0; i < known_[other].size(); ++i) known[i] = std::max(known[i], known_[other][i]);
    known[other] = std::max(known[other], tick);
  }

  // Blocks 0 to party - 1 pass a SyncAll.
  void Meet(uint32_t party) {
    for (uint32_t block = 0; block < party; ++block) Learn(0, block, ticks_[block]);
    std::fill(known_.begin() + 1, known_.begin() + party, known_[0]);
  }

 private:
  std::vector<uint32_t> ticks_;
  std::vector<std::vector<uint32_t>> known_;
};

}  // namespace cannery::sim
