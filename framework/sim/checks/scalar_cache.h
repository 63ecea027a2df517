// The cores' data caches, which nothing keeps coherent with each other or with the copy pipes.
#pragma once

#include <map>

#include "base/instruction.h"
#include "checks/findings.h"

namespace cannery::sim {

class ScalarCaches {
 public:
  explicit ScalarCaches(Findings& findings) : findings_(findings) {}

  // `core` is the physical core, below 64.
  void Watch(uint32_t core, const Instruction& instruction);
  bool Holds(uint32_t core, uint64_t address) const;
  void Flush(uint32_t core, GmSpan span);

 private:
  struct Line {
    uint64_t holders = 0;  // one bit a core
    uint64_t outdated_holders = 0, outdated_bytes = 0;
    uint64_t dirty_bytes = 0;  // not yet written back
    uint32_t dirty_core = 0;
    Place scalar_store, last_store;
  };

  void Access(uint32_t core, GmSpan span, bool scalar, bool writes);

  Findings& findings_;
  std::map<uint64_t, Line> lines_;  // by address
};

}  // namespace cannery::sim
