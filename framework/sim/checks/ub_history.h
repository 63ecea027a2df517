// The last instruction of each pipe to read and to write each block of UB.
#pragma once

#include <vector>

#include "checks/pipe_order.h"

namespace cannery::sim {

// The latest instruction of one pipe that must finish before the new one starts.
struct Dependency {
  uint32_t number = 0;
  bool earlier_wrote = false, now_writes = false, in_gm = false;
  uint64_t address = 0;
};

using Dependencies = std::array<Dependency, kPipeCount>;

class UbHistory {
 public:
  // Finds those that `known` does not cover.
  void FindDependencies(const Instruction& instruction, const Clock& known, Dependencies& found) const;
  void Record(const Instruction& instruction, uint32_t number);

 private:
  struct Marks {
    std::vector<int32_t> by_block;
    uint32_t latest = 0;

    void Search(const std::vector<Span>& spans, uint32_t known, Dependency kind, Dependency& found) const;
    void Set(const std::vector<Span>& spans, uint32_t number);
  };

  Marks reads_[kPipeCount], writes_[kPipeCount];
};

}  // namespace cannery::sim
