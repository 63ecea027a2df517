#include "machine/global_memory.h"

#include <cstring>

#include "base/text.h"

namespace cannery::sim {

GlobalMemory::GlobalMemory(const std::vector<CannerySimBuffer>& buffers, Findings& findings)
    : findings_(findings), is_workspace_(buffers.size()) {
  for (const CannerySimBuffer& buffer : buffers) {
    pointers_.push_back(buffer.data);
    sizes_.push_back(buffer.data ? buffer.bytes : 0);
  }
}

uint64_t GlobalMemory::AddressOf(const void* pointer) const {
  uint64_t address = 0, nearest = uint64_t{1} << 36;
  for (size_t i = 0; i < pointers_.size(); ++i) {
    const uint64_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(pointers_[i]);
    const uint64_t distance = offset < sizes_[i] ? 0 : std::min(offset - sizes_[i] + 1, -offset + 1);
    // Of two views of one tensor, the one that reaches further serves both.
    const bool reaches_further =
        distance == 0 && nearest == 0 &&
        sizes_[i] - offset > StartOf(ArgumentAt(address)) + sizes_[ArgumentAt(address)] - address;
    if (distance < nearest || reaches_further) {
      nearest = distance;
      address = StartOf(i) + offset;
    }
  }
  if (address == 0 && !pointer) findings_.Fail(Rule::kGmBounds, "the pointer is null");
  if (address == 0)
    findings_.Fail(Rule::kGmBounds, Format("address %p is near none of the kernel's arguments", pointer));
  return address;
}

GmSpan GlobalMemory::Checked(GmSpan span) {
  const uint64_t argument = ArgumentAt(span.begin);
  if (argument >= sizes_.size()) findings_.Fail(Rule::kGmBounds, "a stride leads far outside every argument");
  const uint64_t begin = StartOf(argument), end = begin + sizes_[argument];
  if (span.begin >= begin && span.end <= end) return span;
  findings_.Report(Rule::kGmBounds,
                   Format("it touches %s, which has %lu bytes", Describe(span).c_str(), sizes_[argument]));
  return {std::clamp(span.begin, begin, end), std::clamp(span.end, begin, end)};
}

uint8_t* GlobalMemory::Bytes(uint64_t address) const {
  const uint64_t argument = ArgumentAt(address);
  return static_cast<uint8_t*>(pointers_[argument]) + (address - StartOf(argument));
}

void GlobalMemory::Load(Values dst, GmSpan src) const {
  memcpy(dst.data, Bytes(src.begin), src.end - src.begin);
  memset(dst.undefined, 0, src.end - src.begin);
  undefined_.Visit(src, [&](GmSpan part, Place) {
    memset(dst.undefined + (part.begin - src.begin), 0xff, part.end - part.begin);
  });
}

void GlobalMemory::NoteUndefined(GmSpan dst, const uint8_t* undefined, bool keep_earlier) {
  if (!keep_earlier) undefined_.Erase(dst);
  const uint64_t bytes = dst.end - dst.begin;
  if (!AnySet(undefined, bytes)) return;
  for (uint64_t begin = 0, end; begin < bytes; begin = end + 1) {
    for (end = begin; end < bytes && undefined[end];) ++end;
    if (end > begin)
      undefined_.Update({dst.begin + begin, dst.begin + end},
                        [&](GmSpan, Place& store) { store = findings_.place; });
  }
}

void GlobalMemory::MarkWorkspace(const void* pointer) {
  for (size_t i = 0; i < pointers_.size(); ++i)
    is_workspace_[i] =
        is_workspace_[i] ||
        reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(pointers_[i]) < sizes_[i];
}

void GlobalMemory::CheckOutputsDefined() {
  undefined_.Visit({0, UINT64_MAX}, [&](GmSpan part, Place store) {
    if (is_workspace_[ArgumentAt(part.begin)]) return;
    findings_.place = store;
    findings_.Report(Rule::kUnwritten,
                     Format("%s end up holding values made from unwritten UB", Describe(part).c_str()));
  });
}

}  // namespace cannery::sim
