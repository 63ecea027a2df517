// The scalar unit's loads and stores.
#include "calls/scalar.h"

#include <cstring>

#include "calls/expansion.h"

namespace cannery::sim {
namespace {

uint32_t CheckedElement(Core& core, const UbRef& tensor, uint64_t index, uint32_t bytes) {
  return core.ub.Checked("the element", tensor, tensor.address + index * bytes, bytes, bytes).begin;
}

}  // namespace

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

bool AccessGm(Core& core, const void* pointer, size_t bytes, bool writes, Route route) {
  GlobalMemory& gm = core.launch.gm;
  const uint64_t address = gm.AddressOf(pointer);
  const GmSpan span = gm.Checked({address, address + bytes});
  if (span.end - span.begin != bytes) return false;
  Instruction& access = core.Begin(kScalar);
  (writes ? access.gm_writes : access.gm_reads).push_back(span);
  access.bypasses_cache = route != Route::kCached;
  access.atomic = route == Route::kAtomic;
  access.cost.issue = core.costs.gm_access + access.bypasses_cache * core.costs.data_miss;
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

void* UbAddress(uintptr_t pointer) {
  Core& core = Core::Current();
  const auto ub = reinterpret_cast<uintptr_t>(core.ub.At(0).data);
  return reinterpret_cast<void*>(pointer <= UINT32_MAX && pointer - ub > core.ub.size() ? ub + pointer
                                                                                        : pointer);
}

uint32_t UbOffset(const void* pointer) {
  return static_cast<const uint8_t*>(UbAddress(reinterpret_cast<uintptr_t>(pointer))) -
         Core::Current().ub.At(0).data;
}

void ReadGm(void* value, const void* address, uint32_t bytes) {
  AccessGm(Core::Enter("GetValue"), address, bytes, false) ? memcpy(value, address, bytes)
                                                           : memset(value, 0xff, bytes);
}

void WriteGm(void* address, const void* value, uint32_t bytes) {
  if (AccessGm(Core::Enter("SetValue"), address, bytes, true)) memcpy(address, value, bytes);
}

uint64_t ReadGmDirectly(const void* address, uint32_t bytes) {
  uint64_t bits = ~uint64_t{0};
  if (AccessGm(Core::Enter("ReadGmByPassDCache"), address, bytes, false, Route::kDirect))
    memcpy(&bits, address, bytes);
  return bits;
}

void WriteGmDirectly(void* address, uint64_t bits, uint32_t bytes) {
  if (AccessGm(Core::Enter("WriteGmByPassDCache"), address, bytes, true, Route::kDirect))
    memcpy(address, &bits, bytes);
}

uint64_t UpdateGm(const char* name, Update update, void* address, const Operand& value, uint64_t expected) {
  const uint32_t bytes = BytesOf(value.type);
  Operand old = {Operand::kImmediate, value.type, {}};
  if (!AccessGm(Core::Enter(name), address, bytes, true, Route::kAtomic)) return ~uint64_t{0};
  memcpy(&old.bits, address, bytes);
  uint64_t bits = value.bits;
  if (update == Update::kAdd) {
    bits = IsFloat(value.type) ? FloatBits(FloatFromBits(old.bits) + FloatFromBits(bits)) : old.bits + bits;
  } else if ((update == Update::kMax && NumberOf(old) > NumberOf(value)) ||
             (update == Update::kMin && NumberOf(old) < NumberOf(value)) ||
             (update == Update::kCompareAndSwap && old.bits != expected)) {
    bits = old.bits;
  }
  memcpy(address, &bits, bytes);
  return old.bits;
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

}  // namespace cannery::sim
