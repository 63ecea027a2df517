// A core's UB: its bytes, which of their bits are undefined, and the buffers cut from it.
#pragma once

#include <memory>
#include <vector>

#include "checks/findings.h"
#include "machine/chip.h"
#include "machine/instruction.h"

namespace cannery::sim {

// Bytes with their shadow, in which a set bit marks a bit that stems from unwritten UB.
struct Values {
  uint8_t* data;
  uint8_t* undefined;

  Values operator+(size_t bytes) const { return {data + bytes, undefined + bytes}; }
  void CopyFrom(Values source, size_t bytes) const {
    const auto copy = [&](auto size) {
      __builtin_memcpy(data, source.data, size);
      __builtin_memcpy(undefined, source.undefined, size);
    };
    // Strided operands move block by block, which is far quicker with the size known.
    bytes == kBlockBytes ? copy(std::integral_constant<size_t, kBlockBytes>{}) : copy(bytes);
  }
};

inline bool AnySet(const uint8_t* bytes, size_t count) {
  uint8_t any = 0;
  for (size_t i = 0; i < count; ++i) any |= bytes[i];
  return any != 0;
}

class UnifiedBuffer {
 public:
  UnifiedBuffer(const ChipFacts& chip, Findings& findings);

  UbRef Allocate(uint64_t bytes);
  void SetLive(const UbRef& buffer, bool live) { buffers_[buffer.buffer].live = live; }
  void ForgetContents(const UbRef& buffer);
  void FreeAll();

  // Checks that bytes [begin, end) may be reached through `tensor`, which has the given role in the call.
  void CheckRange(const char* role, const UbRef& tensor, uint64_t begin, uint64_t end);
  void CheckAlignment(const char* role, uint32_t address, uint32_t alignment = kBlockBytes);
  // Both checks, for `bytes` from `begin` on.
  Span Checked(const char* role, const UbRef& tensor, uint64_t begin, uint64_t bytes,
               uint32_t alignment = kBlockBytes);
  // For a call that overwrites the start of the API's scratch.
  void ClaimScratch();

  Values At(uint32_t address) const {
    return {bytes_.get() + address, bytes_.get() + chip_.ub_bytes + address};
  }
  uint32_t Unused() const { return chip_.scratch_address - std::min(top_, chip_.scratch_address); }
  uint32_t size() const { return chip_.ub_bytes; }

 private:
  struct Buffer {
    uint32_t begin, end;
    bool live;
  };

  const ChipFacts& chip_;
  Findings& findings_;
  std::unique_ptr<uint8_t[]> bytes_;
  std::vector<Buffer> buffers_;
  size_t first_current_ = 0;  // earlier buffers were given up by Reset
  uint32_t top_ = 0;
  uint32_t poisoned_ = 0;  // most kernels use little of UB, so it is filled on demand
};

}  // namespace cannery::sim
