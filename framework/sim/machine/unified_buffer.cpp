#include "machine/unified_buffer.h"

#include <cstring>
#include <utility>

#include "base/text.h"

namespace cannery::sim {

UnifiedBuffer::UnifiedBuffer(const ChipFacts& chip, Findings& findings)
    : chip_(chip), findings_(findings), bytes_(new uint8_t[2 * chip.ub_bytes]) {}

Span UnifiedBuffer::Reserve(Pool* pool, uint64_t bytes) {
  uint32_t& next = pool ? pool->next : top_;
  const uint64_t end = next + RoundUp(bytes, kBlockBytes);
  if (end > size()) {
    findings_.Fail(Rule::kUbOverflow, Format("a buffer of %lu bytes brings the total to %lu, and %s has %u",
                                             bytes, end, chip_.soc, size()));
  }
  if (pool && end > pool->end) {
    findings_.Report(
        Rule::kUbOverflow,
        Format("a buffer of %lu bytes ends at UB byte %lu, and its pool at %u", bytes, end, pool->end));
  }
  return {std::exchange(next, end), next};
}

UbRef UnifiedBuffer::Allocate(Pool* pool, uint64_t bytes) {
  const uint32_t most = pool ? pool->max_buffers : 64;
  if ((pool ? pool->buffers : own_buffers_)++ == most)
    findings_.Report(Rule::kQueue,
                     Format("%s may have at most %u buffers", pool ? "this pool" : "a kernel", most));
  const Span span = Reserve(pool, bytes);
  buffers_.push_back({span.begin, span.end, true});
  return {span.begin, span.end, static_cast<int32_t>(buffers_.size() - 1)};
}

UbRef UnifiedBuffer::Place(uint32_t address, uint64_t bytes) {
  if (address + bytes > size()) {
    findings_.Fail(Rule::kUbOverflow, Format("a tensor of %lu bytes brings the total to %lu, and %s has %u",
                                             bytes, address + bytes, chip_.soc, size()));
  }
  const uint32_t end = address + bytes;
  placed_top_ = std::max(placed_top_, end);
  return {address, end, UbRef::kFixedAddress};
}

// The rest includes the API's scratch. The 910 keeps its last 128 bytes for messages to the cube.
UbRef UnifiedBuffer::Rest() const {
  const uint32_t end = size() - (ArchitectureOf(chip_) == Architecture::k910 ? 128 : 0);
  return {std::min(top_, end), end, UbRef::kFixedAddress};
}

void UnifiedBuffer::ForgetContents(const UbRef& buffer) {
  memset(At(buffer.address).undefined, 0xff, buffer.end - buffer.address);
}

void UnifiedBuffer::FreeAll() {
  for (; first_current_ < buffers_.size(); ++first_current_) buffers_[first_current_].live = false;
  top_ = own_buffers_ = 0;
}

void UnifiedBuffer::CheckRange(const char* role, const UbRef& tensor, uint64_t begin, uint64_t end) {
  if (tensor.buffer == UbRef::kUnassigned || tensor.buffer >= static_cast<int64_t>(buffers_.size())) {
    findings_.Fail(Rule::kQueue,
                   Format("%s has no buffer: it was never assigned, or InitBuffer is missing", role));
  }
  const Buffer buffer =
      tensor.buffer == UbRef::kFixedAddress ? Buffer{0, size(), true} : buffers_[tensor.buffer];
  if (!buffer.live)
    findings_.Report(Rule::kUseAfterFree, Format("%s lies in a buffer that has been freed", role));
  const uint32_t limit = std::min(tensor.end, buffer.end);  // SetSize can claim more than the buffer has.
  if (begin < buffer.begin || end > limit) {
    const std::string message =
        Format("%s covers UB bytes %lu to %lu, outside its buffer, which covers %u to %u", role, begin, end,
               buffer.begin, limit);
    if (end > size()) findings_.Fail(Rule::kUbBounds, message);
    findings_.Report(Rule::kUbBounds, message);
  }
  if (end > poisoned_) {
    const uint32_t bytes = RoundUp(end, kRepeatBytes) - poisoned_;
    memset(At(poisoned_).data, 0xff, bytes);
    memset(At(poisoned_).undefined, 0xff, bytes);
    poisoned_ += bytes;
  }
}

void UnifiedBuffer::CheckAlignment(const char* role, uint32_t address, uint32_t alignment) {
  if (address % alignment != 0) {
    findings_.Report(Rule::kAlignment,
                     Format("%s starts at UB byte %u, which is no multiple of %u", role, address, alignment));
  }
}

Span UnifiedBuffer::Checked(const char* role, const UbRef& tensor, uint64_t begin, uint64_t bytes,
                            uint32_t alignment) {
  CheckRange(role, tensor, begin, begin + bytes);
  CheckAlignment(role, begin, alignment);
  return {static_cast<uint32_t>(begin), static_cast<uint32_t>(begin + bytes)};
}

void UnifiedBuffer::ClaimScratch() {
  if (const uint32_t top = std::max(top_, placed_top_); top > chip_.scratch_address) {
    findings_.Report(Rule::kUbOverflow,
                     Format("the call uses scratch from UB byte %u on, but the buffers reach to %u",
                            chip_.scratch_address, top));
  }
}

}  // namespace cannery::sim
