// A core's UB: its bytes, which of their bits are undefined, and the buffers cut from it.
#pragma once

#include <memory>
#include <vector>

#include "base/instruction.h"
#include "base/values.h"
#include "checks/findings.h"

namespace cannery::sim {

class UnifiedBuffer {
 public:
  UnifiedBuffer(const ChipFacts& chip, Findings& findings);

  // From the pool, or without one from the TPipe's part.
  UbRef Allocate(Pool* pool, uint64_t bytes);
  Span Reserve(Pool* pool, uint64_t bytes);
  // A buffer at an address of the kernel's choice.
  UbRef Place(uint32_t address, uint64_t bytes);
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
  // What the TPipe has not given out.
  UbRef Rest() const;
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
  uint32_t own_buffers_ = 0;  // those of pools do not count
  uint32_t top_ = 0, placed_top_ = 0;
  uint32_t poisoned_ = 0;  // most kernels use little of UB, so it is filled on demand
};

}  // namespace cannery::sim
