// One block of a launch on its core. Every AscendC call becomes instructions that pass through Issue.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "base/text.h"
#include "checks/ub_history.h"
#include "machine/fiber.h"
#include "machine/launch.h"
#include "machine/polling.h"
#include "machine/queues.h"
#include "machine/vector_registers.h"
#include "model/timeline.h"

namespace cannery::sim {

// The state that outlives a call.
struct Registers {
  bool counter_mode = false;
  uint64_t mask_low = ~uint64_t{0}, mask_high = ~uint64_t{0};
  bool mask_is_left_over = false;  // by a call that set the mask for its own use
  uint8_t compare[kBlockBytes] = {}, compare_undefined[kBlockBytes];
  uint16_t merge_counts[4] = {};
  VectorRegisters vector;
  Site atomic_since = kNoSite;
  Op atomic_op = Op::kAdd;
  Type atomic_type = Type::kF32;
  bool mixed_launch = true, has_type_for_key = false, loads_bypass_l2 = false;
  uint64_t control = kKeepsInfinities | kIsGlobalMode;
  uint8_t* system_workspace = nullptr;
  std::map<uintptr_t, GivenShape> shapes;
  uint32_t allocated_mutexes = 0;  // a bit for each
  double unlock_times[PipeOrder::kMutexIds] = {};
  void* pipe = nullptr;

  void SetMask(uint64_t high, uint64_t low) { mask_high = high, mask_low = low, mask_is_left_over = false; }
  void ResetMask() { SetMask(~uint64_t{0}, ~uint64_t{0}); }
  Values CompareRegister() { return {compare, compare_undefined}; }
};

class Core {
 public:
  // What the core waits for.
  struct Waiting {
    Site site;
    // In a SyncAll: for how many cores, and through which counters in GM.
    uint32_t cores;
    uint64_t counters;
    // Otherwise: as given to Wait.
    const char* complaint;
    std::function<bool()> is_over;
  };

  Core(Launch& owner, uint32_t index, double start);

  // The core that the calling kernel code runs on.
  static Core& Current() { return *current_; }
  static bool IsRunning() { return current_ != nullptr; }
  // Starts a call: finds its source line, and charges the scalar work that led up to it.
  static Core& Enter(const char* call);

  // Runs for a while; true once the block has ended.
  bool Resume();
  void CountBasicBlock(uint32_t instructions) {
    instructions_ += instructions;
    if (fiber_.IsNearlyFull()) FailInScalarCode("the stack overflows");
    Work(1);
  }
  // Whether the address lies in the kernel's stack or among its constants. Ends the launch if the bytes run
  // past a local variable.
  bool IsOwnMemory(const void* address, size_t bytes, const char* access);
  [[noreturn]] static void FailInScalarCode(const char* reason);
  // For TrapGuard. Returns only if no kernel is running on this thread.
  static void OnTrap(const Trap& trap);

  Instruction& Begin(Pipe pipe);
  // Orders, checks and times the instruction last begun. The caller then carries it out.
  void Issue();
  // A vector instruction without operands in UB, such as the API puts around the one that was asked for.
  void IssueVectorStep(Op op);
  void SpendScalar(double cycles) {
    launch.code.Extend(cycles / costs.instruction);
    timeline.SpendScalar(findings.place.site, cycles);
  }

  void SetFlag(Pipe from, Pipe to, int32_t id);
  void WaitFlag(Pipe from, Pipe to, int32_t id);
  void Barrier(Pipe pipe);
  // Waits in a SyncAll of so many cores. `counters` is its workspace in GM, or 0 for the hardware's form.
  void Meet(uint32_t cores, uint64_t counters);
  // Lets the other cores run until `is_over` returns true. `complaint` describes the deadlock otherwise.
  void Wait(const char* complaint, std::function<bool()> is_over);

  // Working memory that lasts until the next call.
  Values Scratch(size_t bytes);
  void FreeScratch() { scratch_used_ = 0; }
  bool Is(Architecture architecture) const { return ArchitectureOf(launch.chip) == architecture; }
  void CheckRange(const char* name, int64_t value, int64_t low, int64_t high);

  Launch& launch;
  const Costs& costs;
  Findings& findings;
  const uint32_t block, physical;
  UnifiedBuffer ub;
  PipeOrder order;
  Timeline timeline;
  Queues queues;
  Registers registers;
  Poller poller;
  std::optional<Waiting> waiting;

 private:
  static void RunKernel(void* self);
  void Finish();
  void Work(int64_t amount) {
    if ((slice_left_ -= amount) < 0) EndSlice();
  }
  void EndSlice();
  void Yield();
  [[noreturn]] void ReportTrap(const Trap& trap);
  bool IsSynchronisedFor(Site site) const;
  void TimeAutomaticSync();
  void Resolve(Pipe earlier_pipe, const Dependency& dependency);

  static inline thread_local Core* current_ = nullptr;

  Fiber fiber_;
  const void* root_frame_ = nullptr;
  std::optional<Trap> trap_;
  int64_t slice_left_ = 0;
  uint64_t instructions_ = 0;  // of the kernel's own code, since the last call
  DataCache data_cache_;
  UbHistory ub_history_;
  Instruction instruction_;
  std::vector<Race> races_;
  std::deque<std::vector<uint8_t>> scratch_;
  size_t scratch_used_ = 0;
};

}  // namespace cannery::sim
