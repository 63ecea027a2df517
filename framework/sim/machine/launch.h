// One run of a kernel. Its blocks take turns on the calling thread, each until it ends or has to wait.
#pragma once

#include <chrono>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api.h"
#include "checks/gm_history.h"
#include "checks/scalar_cache.h"
#include "machine/global_memory.h"
#include "machine/polling.h"
#include "machine/traps.h"
#include "model/costs.h"
#include "model/memory_system.h"
#include "model/profile.h"
#include "model/scalar_caches.h"

struct CannerySimKernel {
  const cannery::sim::Entry* entry;
  const cannery::sim::TilingKeys* tiling_keys;  // may be null
  std::string path;
  uintptr_t image_begin, image_end;
};

namespace cannery::sim {

class Core;

class Launch {
 public:
  // Throws std::invalid_argument.
  Launch(const CannerySimKernel& to_run, const CannerySimBuffer* buffers, uint32_t count,
         const CannerySimOptions& given);
  ~Launch();

  // Runs for some milliseconds; true once the kernel has ended. Throws Halt.
  bool Advance();

  bool IsOutOfTime() const;
  [[noreturn]] void FailForTime();
  // Null unless the block waits for others.
  Core* WaitingCore(uint32_t block) const;

  uint32_t finished_blocks() const { return finished_blocks_; }
  uint32_t cores() const { return core_ends_.size(); }
  // When each core became idle, and the whole duration with the cost of launching.
  const std::vector<double>& core_ends() const { return core_ends_; }
  double Cycles() const;

  const CannerySimKernel& kernel;
  const CannerySimOptions options;
  const ChipFacts& chip;
  const Costs costs;
  const std::vector<std::string> arguments;  // the bytes of each
  Sites sites;
  Findings findings;
  GlobalMemory gm;
  GmHistory gm_history;
  ScalarCaches caches;
  MemorySystem memory;
  CodeLayout code;
  std::vector<InstructionCache> instruction_caches;  // of each core
  Signals signals;
  Profile profile;
  std::string printed;

 private:
  using Cores = std::list<std::unique_ptr<Core>>;

  bool StartBlock();
  bool ReleaseMeeting();
  bool ReleaseOne();
  void Release(uint32_t block);
  [[noreturn]] void ReportDeadlock();
  void CountSoftwareSync(const Core& first, uint32_t party);

  const TrapGuard trap_guard_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Cores running_, waiting_;  // in the order of their turns
  uint32_t finished_blocks_ = 0;
  std::vector<uint32_t> next_blocks_;  // of each core; UINT32_MAX while it is busy
  std::vector<double> core_ends_;
  std::map<uint64_t, int32_t> sync_counts_;  // by the address of the workspace
};

}  // namespace cannery::sim
