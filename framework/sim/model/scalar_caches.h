// What the scalar unit has to fetch from memory: its code, and the GM that it reads and writes itself.
#pragma once

#include <array>
#include <vector>

#include "base/instruction.h"
#include "model/costs.h"

namespace cannery::sim {

// The scalar unit runs two instructions of 4 bytes a cycle.
constexpr uint32_t kCodeBytesPerCycle = 8;
// asc-devkit, docs/zh/guide/编程指南/高级编程/硬件实现: both caches hold 32 KiB, and code comes 2 KiB at a
// time.
constexpr uint32_t kScalarCacheBytes = 32768, kCodeLineBytes = 2048;

// The device's compiler inlines everything, so each call stack has code of its own. It is laid out here in
// the order in which it first runs.
class CodeLayout {
 public:
  // Returns the cache line that holds the site's code. `cycles` of scalar code ran since the previous site.
  uint32_t Visit(Site site, uint64_t cycles);
  // The call last visited has run more code.
  void Extend(double cycles);
  uint32_t bytes() const { return end_; }

 private:
  static constexpr uint32_t kUnplaced = UINT32_MAX;

  std::vector<uint32_t> lines_;
  uint32_t end_ = 0;
  uint32_t limit_ = 0;  // of the site that is being laid out
};

// An LRU cache of code lines. The launch itself fetches the first line.
class InstructionCache {
 public:
  // How long the core waits before it can run the line.
  double Stall(uint32_t line, const Costs& costs) { return line == lines_[0] ? 0 : MoveToFront(line, costs); }

 private:
  double MoveToFront(uint32_t line, const Costs& costs);

  std::array<uint32_t, kScalarCacheBytes / kCodeLineBytes> lines_ = {};
  std::vector<bool> fetched_ = {true};  // whether L2 has had the line from this core
};

// A direct-mapped cache of GM lines.
class DataCache {
 public:
  bool Misses(uint64_t address);

 private:
  std::vector<uint64_t> lines_;
};

}  // namespace cannery::sim
