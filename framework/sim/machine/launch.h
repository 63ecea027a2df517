// One run of a kernel. Its blocks take turns on the calling thread, each until it ends or meets SyncAll.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api.h"
#include "checks/gm_history.h"
#include "checks/scalar_cache.h"
#include "machine/global_memory.h"
#include "model/costs.h"
#include "model/profile.h"

struct CannerySimKernel {
  const cannery::sim::Entry* entry;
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

  uint32_t finished_blocks() const { return finished_blocks_; }
  uint32_t cores() const { return core_ends_.size(); }
  // When each core became idle, and the whole duration with the cost of launching.
  const std::vector<double>& core_ends() const { return core_ends_; }
  double Cycles() const;

  const CannerySimKernel& kernel;
  const CannerySimOptions options;
  const ChipFacts& chip;
  const Costs costs;
  Sites sites;
  Findings findings;
  GlobalMemory gm;
  GmHistory gm_history;
  ScalarCaches caches;
  Profile profile;

 private:
  void ReleaseWaitingCores();
  void CountSoftwareSync(const Core& first, uint32_t party);

  std::map<uint32_t, std::unique_ptr<Core>> running_, waiting_;  // by block
  uint32_t next_block_ = 0, finished_blocks_ = 0;
  std::vector<double> core_ends_;
  std::map<uint64_t, int32_t> sync_counts_;  // by the address of the workspace
};

}  // namespace cannery::sim
