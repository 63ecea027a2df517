// The scalar unit: its loads and stores, and its system values.
#include "calls/scalar.h"

#include <cmath>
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

uint8_t* MarkWorkspace(uint8_t* workspace) {
  Core::Current().launch.gm.MarkWorkspace(workspace);
  return workspace;
}

void SetSystemWorkspace(uint8_t* workspace) {
  Core::Current().registers.system_workspace = MarkWorkspace(workspace);
}

// CANN's build sets it to an operator's workspace, which is the last argument but one.
uint8_t* SystemWorkspace() {
  const Core& core = Core::Current();
  const std::vector<std::string>& arguments = core.launch.arguments;
  uint8_t* workspace = core.registers.system_workspace;
  if (!workspace && arguments.size() >= 2 &&
      core.launch.kernel.entry->parameters[arguments.size() - 2] == 'P')
    memcpy(&workspace, arguments[arguments.size() - 2].data(), sizeof(workspace));
  return workspace;
}

uint64_t ReadControl() { return Core::Current().registers.control; }

void WriteControl(uint64_t mask, uint64_t bits) {
  constexpr uint64_t kAtomicMode = 0b11111 << 6;
  Core& core = Core::Enter("SetCtrlSpr");
  core.SpendScalar(core.costs.mask_write);
  if (mask & bits & (kAtomicMode | kSaturatesIntegers | kCastsWrap)) {
    core.findings.Fail(Rule::kParameter,
                       "bits 6 to 10, 53 and 59 of CTRL exist on the chip, but are not simulated");
  }
  core.registers.control = (core.registers.control & ~mask) | (bits & mask);
}

void SetShape(uintptr_t address, const GivenShape& shape) {
  Core::Current().registers.shapes[address] = shape;
}
GivenShape ShapeAt(uintptr_t address) { return Core::Current().registers.shapes[address]; }

Matrix MatrixAt(uintptr_t address) {
  const GivenShape shape = ShapeAt(address);
  if (shape.rank == 0 || shape.original_rank == 0) return {0, 0};
  uint32_t rows = 1;
  for (int axis = 0; axis + 1 < shape.rank; ++axis) rows *= shape.sizes[axis];
  return {rows, shape.original_sizes[shape.original_rank - 1], shape.sizes[shape.rank - 1]};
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

}  // namespace cannery::sim
