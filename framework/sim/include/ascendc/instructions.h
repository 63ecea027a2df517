// What a compiled kernel says to the simulator library. Nothing here is AscendC.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "type_sets.h"

#pragma GCC visibility push(default)
namespace cannery::sim {

enum Pipe : uint8_t { kScalar, kVector, kMte2, kMte3, kPipeCount };

// A place in UB, and how far the tensor that names it reaches.
struct UbRef {
  static constexpr int32_t kUnassigned = -1;
  static constexpr int32_t kFixedAddress = -2;

  uint32_t address = 0;
  uint32_t end = 0;
  int32_t buffer = kUnassigned;
};

// ---- Vector instructions

enum class Op : uint8_t {
#define CANNERY_SIM_LANEWISE(name, form, types, traits, arithmetic, cost) k##name,
#define CANNERY_SIM_INSTRUCTION(name, types, traits, cost) k##name,
#include "instruction_table.inc"
};

// In the order of AscendC's RoundMode, CMPMODE, SELMODE and ReduceOrder.
enum class Rounding : uint8_t { kNone, kNearestEven, kFloor, kCeil, kNearestAway, kTrunc, kOdd };
enum class Relation : uint8_t { kLess, kGreater, kEqual, kLessEqual, kGreaterEqual, kNotEqual };
enum class Selection : uint8_t { kSameBits, kTensorOrScalar, kTensorOrTensor };
enum class Order : uint8_t { kValueIndex, kIndexValue, kValue, kIndex };

// Which lanes an instruction covers.
struct Extent {
  enum Form : uint8_t { kCount, kFirstLanes, kLaneBits, kMaskRegister };

  Form form = kCount;
  uint64_t low = 0;  // the count, the number of lanes, or bits 0 to 63
  uint64_t high = 0;
  int64_t repeats = 1;
  bool count_is_set = false;  // already, by the high-level call whose step this is
};

struct Operand {
  enum Kind : uint8_t { kAbsent, kTensor, kImmediate, kCompareRegister };

  Kind kind = kAbsent;
  Type type = Type::kOther;
  UbRef ref;
  int64_t block_stride = 1;
  int64_t repeat_stride = 8;
  uint64_t bits = 0;  // of an immediate
};

struct VectorCall {
  const char* name;  // null for a step of a high-level call
  Op op;
  Extent extent;
  Operand dst, src0, src1 = {};
};

struct MergeCall {
  const char* name;
  Operand dst;
  UbRef lists[4];
  uint16_t lengths[4];
  bool stop_when_exhausted;
  uint16_t valid_lists;
  int64_t repeats;
};

// Rows of 8-bit types fill half a block.
struct TransposeCall {
  const char* name;
  Type type;
  UbRef dst[16], src[16];
  uint32_t repeats, dst_stride, src_stride;
  bool dst_high_half, src_high_half;
};

void Elementwise(const VectorCall& call);
void Convert(const VectorCall& call, Rounding rounding, uint32_t allowed_roundings);
void SetDequantisationScale(float scale);
void CompareLanes(const VectorCall& call, Relation relation);
void SelectLanes(const VectorCall& call, const Operand& bits, Selection selection);
void BroadcastBlocks(const VectorCall& call);
// For these three, src1 holds the byte offsets.
void GatherLanes(const VectorCall& call, uint32_t base);
void GatherBlocks(const VectorCall& call);
void ScatterLanes(const VectorCall& call, uint32_t base);
// src1 is a tensor of bits or the number of a built-in pattern. Returns how many lanes were kept.
uint64_t CompactLanes(const VectorCall& call);
uint64_t KeptLanes();
void TransposeBlocks(const TransposeCall& call);
void Reduce(const VectorCall& call, Op combine, Order order);
// The register that the last ReduceSum left, or the last maximum or minimum.
uint64_t ReadReduction(const char* name, bool sum);
void SortGroups(const VectorCall& call);
void MergeLists(const MergeCall& call);
void ReadMergeCounts(uint16_t* counts);

void SetCounterMode(bool on);
void SetMaskBits(uint64_t high, uint64_t low);
void SetMaskLanes(int64_t lanes, uint32_t lane_bytes);
void LoadCompareRegister(const UbRef& src);
void StoreCompareRegister(const UbRef& dst);

// ---- Copies

struct Bursts {
  enum Form : uint8_t { kCount, kBlocks, kBytes };

  Form form;
  uint32_t element_bytes;
  uint64_t count;
  uint64_t length;  // in elements, blocks or bytes, as `form` says
  int64_t src_gap = 0, dst_gap = 0;
  bool is_step = false;     // of a high-level call
  bool is_compact = false;  // in UB, where otherwise each burst starts on a block
};

// The two loops that the 950 can put around each copy. Steps count bytes.
struct CopyLoops {
  uint64_t size[2] = {1, 1}, src_step[2] = {}, dst_step[2] = {};
};

struct Padding {
  bool has_value = false;
  uint32_t left = 0, right = 0;  // elements
  uint64_t bits = 0;
};

void CopyIn(const UbRef& dst, const void* src, const Bursts& bursts, const Padding& padding, bool bypass_l2);
void CopyOut(void* dst, const UbRef& src, const Bursts& bursts);
void CopyWithin(const UbRef& dst, const UbRef& src, const Bursts& bursts);
void SetCopyLoops(bool of_loads, const CopyLoops& loops);
void SetPadding(uint64_t bits);
void SetAtomic(Op op, Type type);
void ClearAtomic();

// ---- The scalar unit

void ReadUb(void* value, const UbRef& tensor, uint64_t index, uint32_t bytes);
void WriteUb(const UbRef& tensor, uint64_t index, const void* value, uint32_t bytes);
void* UbElement(const UbRef& tensor, uint64_t index, uint32_t bytes);
// Where a pointer into UB points on the host. One that has been through here already stays as it is.
void* UbAddress(uintptr_t pointer);
uint32_t UbOffset(const void* pointer);
void ReadGm(void* value, const void* address, uint32_t bytes);
void WriteGm(void* address, const void* value, uint32_t bytes);
// These two bypass the data cache.
uint64_t ReadGmDirectly(const void* address, uint32_t bytes);
void WriteGmDirectly(void* address, uint64_t bits, uint32_t bytes);
enum class Update : uint8_t { kAdd, kMax, kMin, kExchange, kCompareAndSwap };
// Returns the old bits.
uint64_t UpdateGm(const char* name, Update update, void* address, const Operand& value,
                  uint64_t expected = 0);
void ReadTiling(void* tiling, const void* address, size_t bytes);
// A null address means every line.
void FlushDataCache(const void* address);
uint8_t* MarkWorkspace(uint8_t* workspace);
void SetSystemWorkspace(uint8_t* workspace);
uint8_t* SystemWorkspace();
// Bits of the control register. 16-bit floats saturate if kIsGlobalMode is set and kKeepsInfinities is not.
constexpr uint64_t kKeepsInfinities = 1ul << 48, kSaturatesIntegers = 1ul << 53, kCastsWrap = 1ul << 59,
                   kIsGlobalMode = 1ul << 60;
uint64_t ReadControl();
void WriteControl(uint64_t mask, uint64_t bits);
uint64_t ConvertScalar(uint64_t bits, Type from, Type to, Rounding rounding);
float SquareRoot(float value);
int64_t BlockIndex();
int64_t BlockCount();
int64_t SystemTicks();
uint64_t TilingKey();
[[noreturn]] void Abort(const char* reason);

// ---- Synchronisation

void RaiseFlag(Pipe from, Pipe to, int32_t id);
void AwaitFlag(Pipe from, Pipe to, int32_t id);
// kPipeCount means every pipe.
void Barrier(Pipe pipe);
int32_t NextEventId(Pipe from, Pipe to, bool reserve);
void ReleaseEventId(Pipe from, Pipe to, int32_t id);
void LockMutex(Pipe pipe, uint32_t id);
void UnlockMutex(Pipe pipe, uint32_t id);
uint32_t AllocateMutex();
void ReleaseMutex(uint32_t id);
void DeclareMixedLaunch(bool mixed);
void DeclareMixedLaunchFor(uint64_t tiling_key, bool mixed);
void SyncCores();
void SyncCoresThrough(void* counters, const UbRef& scratch, int32_t cores);
// Waits until the block of GM for that core and event holds `from`, and then stores `to` there.
void PassToken(const char* name, void* workspace, const UbRef& scratch, int32_t block, int32_t event,
               int32_t from, int32_t to);
// The cores take turns in the order of their blocks, round after round.
void StartTurns(void* workspace, const UbRef& scratch);
void AwaitTurn(void* workspace, const UbRef& scratch);
void EndTurn(void* workspace, const UbRef& scratch);
void RaiseCoreFlag(Pipe pipe, uint32_t id);
void AwaitCoreFlag(uint32_t id);

// ---- TPipe, TBuf and TQue

struct QueueState {
  int32_t free, queued;
};

// The part of UB that a TBufPool hands out.
struct Pool {
  uint32_t max_buffers, buffers = 0;
  uint32_t begin = 0, next = 0, end = 0;
};

void OpenPipe(void* pipe);
void ClosePipe(void* pipe);
void ResetPipe();
void* CurrentPipe();
// Without a pool, these three take from the TPipe.
UbRef NewBuffer(Pool* pool, uint64_t bytes);
void NewPool(Pool* pool, Pool& part, uint64_t bytes, const Pool* shared);
int32_t NewQueue(Pool* pool, Pipe producer, Pipe consumer, int32_t depth, uint32_t buffers, uint64_t bytes);
void ResetPool(Pool& pool);
UbRef FreeUb();
// For LocalMemAllocator, whose next byte is `address`.
UbRef PlaceBuffer(uint32_t& address, uint64_t bytes);
UbRef SliceBuffer(const UbRef& buffer, uint64_t offset, uint64_t bytes);
UbRef Allocate(int32_t queue);
void Enqueue(int32_t queue, const UbRef& tensor, Pipe from, Pipe to);
UbRef Dequeue(int32_t queue, Pipe from, Pipe to);
void DequeueInPlace(int32_t queue, const UbRef& tensor);
void Release(int32_t queue, const UbRef& tensor);
void DrainQueue(int32_t queue);
QueueState InspectQueue(int32_t queue);

// ---- Shapes and debugging

struct GivenShape {
  static constexpr uint32_t kMaxAxes = 8;

  uint8_t rank = 0, original_rank = 0, format = 0;
  uint32_t sizes[kMaxAxes] = {}, original_sizes[kMaxAxes] = {};
};

// A shape stays with the address of its tensor, in UB or GM.
void SetShape(uintptr_t address, const GivenShape& shape);
GivenShape ShapeAt(uintptr_t address);

struct Printable {
  enum Kind : uint8_t { kNothing, kInteger, kReal, kPointer };

  Kind kind = kNothing;
  uint64_t bits = 0;
  double real = 0;
};

bool IsInKernel();
// `values` ends with one that is nothing. These two also serve the host code of a kernel's file.
int Print(const char* format, const Printable* values);
[[noreturn]] void FailAssertion(const char* condition, const char* format, const Printable* values);
// The tensor lies at `gm` if it is absent from UB.
void Dump(const Operand& tensor, const void* gm, uint32_t label, uint32_t count, const GivenShape& shape);

// ---- What a kernel's binary exports

// One for each __global__ function.
struct Entry {
  const char* name;
  uint32_t architecture;
  const char* parameters;  // a letter for each
  const uint32_t* parameter_bytes;
  void (*run)(const void* const* addresses_of_arguments);
  // The code of the functions that are not declared inline.
  const char *out_of_line_begin, *out_of_line_end;
  bool repeats_are_unordered;  // by NO_OVERLAP_IN_MULTI_REPEAT
};

// The keys for which CANN would compile the file. A binary that serves only one key lacks this.
struct TilingKeys {
  const uint64_t* keys;
  uint32_t count;
};

}  // namespace cannery::sim
#pragma GCC visibility pop
