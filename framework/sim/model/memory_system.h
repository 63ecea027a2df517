// What a copy costs on its way through L2, which all cores share, and the memory behind it.
#pragma once

#include <unordered_map>
#include <vector>

#include "base/instruction.h"
#include "model/costs.h"

namespace cannery::sim {

class MemorySystem {
 public:
  MemorySystem(const Costs& costs, uint32_t cores) : costs_(costs), traffic_(cores) {}

  // Sets the cost of a copy between GM and UB.
  void Price(Instruction& copy, uint32_t core, uint64_t bursts, bool bypasses_l2);

 private:
  // The bytes that the whole chip has brought into L2. Cores run one after another here but side by side on
  // the chip, so each core assumes that the others have moved as many bytes as it has.
  struct Traffic {
    double loaded = 0, stored = 0;
    bool has_loaded = false;
  };
  static constexpr uint32_t kPageRequests = 1024;

  // Notes the requests as used at `now`, and returns how many of them L2 held.
  uint64_t Use(uint64_t first, uint64_t end, float now);

  const Costs& costs_;
  std::vector<Traffic> traffic_;
  // GM in pieces of request_bytes. Each piece holds the total traffic at its last use, or -1 if it is unused.
  std::unordered_map<uint64_t, std::vector<float>> pages_;
};

}  // namespace cannery::sim
