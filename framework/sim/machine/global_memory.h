// The arguments of a launch, as the only GM there is.
#pragma once

#include <string>
#include <vector>

#include "api.h"
#include "checks/findings.h"
#include "checks/interval_map.h"
#include "machine/unified_buffer.h"

namespace cannery::sim {

class GlobalMemory {
 public:
  GlobalMemory(const std::vector<CannerySimBuffer>& buffers, Findings& findings);

  // The address of `pointer` in the argument that holds it or lies nearest.
  uint64_t AddressOf(const void* pointer) const;
  // Checks the bounds, and returns the part that lies inside.
  GmSpan Checked(GmSpan span);
  uint8_t* Bytes(uint64_t address) const;
  uint64_t SizeAround(uint64_t address) const { return sizes_[ArgumentAt(address)]; }

  void Load(Values dst, GmSpan src) const;
  // Undefined bytes may pass through a workspace or be overwritten, so they are only noted here.
  void NoteUndefined(GmSpan dst, const uint8_t* undefined, bool keep_earlier);
  void MarkWorkspace(const void* pointer);
  void CheckOutputsDefined();

 private:
  Findings& findings_;
  std::vector<void*> pointers_;
  std::vector<uint64_t> sizes_;
  std::vector<bool> is_workspace_;
  IntervalMap<Place> undefined_;
};

}  // namespace cannery::sim
