// The scalar unit: its loads and stores, its system values, and what the compiler's instrumentation reports.
#include <cmath>
#include <cstring>

#include "machine/core.h"

namespace cannery::sim {
namespace {

uint32_t CheckedElement(Core& core, const UbRef& tensor, uint64_t index, uint32_t bytes) {
  return core.ub.Checked("the element", tensor, tensor.address + index * bytes, bytes, bytes).begin;
}

void AccessUb(Core& core, uint32_t address, uint32_t bytes, bool writes) {
  Instruction& access = core.Begin(kScalar);
  (writes ? access.writes : access.reads).push_back({address, address + bytes});
  access.cost.issue = core.costs.ub_access;
  core.Issue();
  uint8_t* undefined = core.ub.At(address).undefined;
  if (writes) {
    memset(undefined, 0, bytes);
  } else if (AnySet(undefined, bytes)) {
    core.findings.Report(
        Rule::kUnwritten,
        Format("the scalar unit reads UB byte %u, which is unwritten or made from unwritten UB", address));
  }
}

// False if the bytes lie outside the arguments.
bool AccessGm(Core& core, const void* pointer, size_t bytes, bool writes) {
  GlobalMemory& gm = core.launch.gm;
  const uint64_t address = gm.AddressOf(pointer);
  const GmSpan span = gm.Checked({address, address + bytes});
  if (span.end - span.begin != bytes) return false;
  Instruction& access = core.Begin(kScalar);
  (writes ? access.gm_writes : access.gm_reads).push_back(span);
  access.cost.issue = core.costs.gm_access;
  core.Issue();
  const Values value = core.Scratch(bytes);
  if (writes) {
    memset(value.undefined, 0, bytes);
    gm.NoteUndefined(span, value.undefined, false);
    return true;
  }
  gm.Load(value, span);
  if (AnySet(value.undefined, bytes)) {
    core.findings.Report(Rule::kUnwritten,
                         "the scalar unit reads " + Describe(span) + ", which were made from unwritten UB");
  }
  return true;
}

// The kernel is about to go through a plain pointer, which nothing can stop but ending the launch.
void WatchPointer(const void* pointer, size_t bytes, bool writes) {
  if (bytes == 0 || Core::Current().IsOwnMemory(pointer)) return;
  Core& core = Core::Enter(writes ? "a store through a pointer" : "a load through a pointer");
  const uintptr_t in_ub =
      reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(core.ub.At(0).data);
  if (in_ub < core.ub.size()) {
    core.ub.CheckRange("the element", {0, UINT32_MAX, UbRef::kFixedAddress}, in_ub, in_ub + bytes);
    AccessUb(core, in_ub, bytes, writes);
  } else if (!AccessGm(core, pointer, bytes, writes)) {
    core.findings.Fail(Rule::kGmBounds, "the pointer lies outside the kernel's arguments");
  }
}

}  // namespace

void ReadUb(void* value, const UbRef& tensor, uint64_t index, uint32_t bytes) {
  Core& core = Core::Enter("GetValue");
  const uint32_t address = CheckedElement(core, tensor, index, bytes);
  AccessUb(core, address, bytes, false);
  memcpy(value, core.ub.At(address).data, bytes);
}

void WriteUb(const UbRef& tensor, uint64_t index, const void* value, uint32_t bytes) {
  Core& core = Core::Enter("SetValue");
  const uint32_t address = CheckedElement(core, tensor, index, bytes);
  AccessUb(core, address, bytes, true);
  memcpy(core.ub.At(address).data, value, bytes);
}

void* UbElement(const UbRef& tensor, uint64_t index, uint32_t bytes) {
  Core& core = Core::Enter("operator()");
  return core.ub.At(CheckedElement(core, tensor, index, bytes)).data;
}

void ReadGm(void* value, const void* address, uint32_t bytes) {
  AccessGm(Core::Enter("GetValue"), address, bytes, false) ? memcpy(value, address, bytes)
                                                           : memset(value, 0xff, bytes);
}

void WriteGm(void* address, const void* value, uint32_t bytes) {
  if (AccessGm(Core::Enter("SetValue"), address, bytes, true)) memcpy(address, value, bytes);
}

void ReadTiling(void* tiling, const void* address, size_t bytes) {
  Core& core = Core::Enter("GET_TILING_DATA");
  if (!AccessGm(core, address, bytes, false))
    core.findings.Fail(Rule::kGmBounds, "the tiling data is shorter than its struct");
  core.SpendScalar(core.costs.load_latency);
  memcpy(tiling, address, bytes);
}

void FlushDataCache(const void* pointer) {
  Core& core = Core::Enter("DataCacheCleanAndInvalid");
  const uint64_t address = pointer ? core.launch.gm.AddressOf(pointer) : 0;
  core.launch.caches.Flush(core.physical, {address, pointer ? address + 1 : UINT64_MAX});
  core.SpendScalar(core.costs.store_latency);
}

uint8_t* MarkWorkspace(uint8_t* workspace) {
  Core::Current().launch.gm.MarkWorkspace(workspace);
  return workspace;
}

float SquareRoot(float value) { return std::sqrt(value); }

int64_t BlockIndex() { return Core::Current().block; }
int64_t BlockCount() { return Core::Current().launch.options.blocks; }
uint64_t TilingKey() { return Core::Current().launch.options.tiling_key; }

int64_t SystemTicks() {
  const Core& core = Core::Enter("GetSystemCycle");
  return core.timeline.now() * core.launch.chip.tick_megahertz / core.launch.chip.megahertz;
}

void Abort(const char* reason) { Core::Enter("scalar code").findings.Fail(Rule::kScalarFault, reason); }

// Kernels are compiled with g++'s sanitizer hooks, and linked with --wrap so that the hooks lead here.
#pragma GCC visibility push(default)
extern "C" {

#define CANNERY_SIM_WATCH(bytes)                                                                   \
  void __wrap___asan_load##bytes##_noabort(void* pointer) { WatchPointer(pointer, bytes, false); } \
  void __wrap___asan_store##bytes##_noabort(void* pointer) { WatchPointer(pointer, bytes, true); }

CANNERY_SIM_WATCH(1)
CANNERY_SIM_WATCH(2)
CANNERY_SIM_WATCH(4)
CANNERY_SIM_WATCH(8)
CANNERY_SIM_WATCH(16)
void __wrap___asan_loadN_noabort(void* pointer, size_t bytes) { WatchPointer(pointer, bytes, false); }
void __wrap___asan_storeN_noabort(void* pointer, size_t bytes) { WatchPointer(pointer, bytes, true); }
void __wrap___asan_handle_no_return() {}
void __wrap___sanitizer_cov_trace_pc() { Core::Current().CountBasicBlock(); }
void __wrap___ubsan_handle_divrem_overflow() { Abort("an integer is divided by zero"); }
void __wrap___ubsan_handle_out_of_bounds() { Abort("an index lies outside its array"); }
void __wrap___ubsan_handle_missing_return() { Abort("a function ends without returning its value"); }

void* __wrap_memcpy(void* dst, const void* src, size_t bytes) {
  WatchPointer(src, bytes, false);
  WatchPointer(dst, bytes, true);
  return memcpy(dst, src, bytes);
}

void* __wrap_memset(void* dst, int value, size_t bytes) {
  WatchPointer(dst, bytes, true);
  return memset(dst, value, bytes);
}
}
#pragma GCC visibility pop

}  // namespace cannery::sim
