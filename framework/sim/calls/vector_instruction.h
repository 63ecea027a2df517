// The steps that all vector calls share: resolve the mask, check and name the operands, issue, load and
// store.
#pragma once

#include "base/lanes.h"
#include "calls/instruction_traits.h"
#include "calls/numbers.h"

namespace cannery::sim {

enum class Aliasing : uint8_t {
  kForbidden,
  kInPlace,
  kAccumulate,  // also dst = src1 with a repeat stride of 0
};

// Starts the call of that name, or without one the next step of a high-level call.
Core& EnterCall(const char* name);

// Sets the mask register as the call does, and returns the lanes that it then selects.
Lanes ResolveLanes(Core& core, const Extent& extent, uint32_t lane_bytes);
uint32_t CheckedRepeats(Core& core, int64_t repeats);
// True if there is nothing to do.
bool IsEmpty(Core& core, const Lanes& lanes);

class VectorInstruction {
 public:
  // `rate_type` picks the column of the cost table; `packed` ignores the operands' strides.
  VectorInstruction(Core& core, Op op, Type rate_type, const Lanes& lanes, bool packed);

  Stream StreamOf(const char* role, const Operand& operand) const;
  // For an operand that has no strides of its own.
  static Stream PackedStream(const char* role, const UbRef& ref, const Lanes& lanes, uint32_t lane_bits);

  // The stream must outlive the instruction.
  void Read(Stream& stream, uint32_t alignment = kBlockBytes);
  void Write(Stream& stream, uint32_t alignment = kBlockBytes);
  // For places that the data decides. They may not meet the other operands.
  void ReadScattered(const std::vector<Span>& spans);
  void WriteScattered(const std::vector<Span>& spans);

  // For a result that is written last, so that it may lie anywhere.
  void WriteAfterAllReads(Span span) { instruction_.writes.push_back(span); }

  Cost& cost() { return instruction_.cost; }
  // True if a repeat reads what an earlier one wrote, so that they must be carried out one by one.
  bool Issue(Aliasing aliasing);

  // Packed; lanes that are not active hold anything.
  Values Load(const Stream& stream) const;
  Values Splat(Values value, uint32_t bytes) const;
  Values Splat(uint64_t bits, uint32_t bytes) const;
  // For results; every bit starts out as defined.
  Values Blank(size_t bytes) const;
  void Store(const Stream& stream, Values values) const;

 private:
  void Cover(Stream& stream, uint32_t alignment, std::vector<Span>& spans);
  void ForbidMeeting(const std::vector<Span>& spans, const Stream& stream);

  Core& core_;
  Instruction& instruction_;
  const Lanes& lanes_;
  const bool packed_;
  const Op op_;
  const Stream* dst_ = nullptr;
  const Stream* sources_[3];
  int source_count_ = 0;
};

}  // namespace cannery::sim
