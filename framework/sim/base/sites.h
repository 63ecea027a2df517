// Where in the kernel an instruction came from. A site is a call stack, turned into lines only when asked.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "ascendc/instructions.h"

namespace cannery::sim {

using Site = uint32_t;
constexpr Site kNoSite = 0;

struct SourceLine {
  std::string file;
  int line;
};

class Sites {
 public:
  // The kernel's binary and the address it was loaded at.
  Sites(std::string path, uintptr_t base, const Entry& entry)
      : path_(std::move(path)), base_(base), entry_(entry) {}

  // Walks the frames from the caller up to `root`.
  Site Capture(const void* root, const char* call) {
    return CaptureAt(0, __builtin_frame_address(0), root, call);
  }
  // The same from an instruction that has trapped, and its frame.
  Site CaptureAt(uintptr_t instruction, const void* frame, const void* root, const char* call);

  const char* CallAt(Site site) const { return sites_[site].call; }
  // Whether the call came through a function that is not declared inline.
  bool IsOutOfLine(Site site) const { return sites_[site].out_of_line; }
  // Innermost first, without the simulator's own headers.
  std::vector<SourceLine> LinesOf(Site site);

 private:
  struct Stack {
    const char* call;
    std::vector<uintptr_t> returns;
    bool out_of_line = false;
  };

  void Resolve();

  std::string path_;
  uintptr_t base_;
  const Entry& entry_;
  std::vector<Stack> sites_ = {{"", {}}};
  std::unordered_map<uint64_t, Site> by_hash_;
  std::unordered_map<uintptr_t, std::vector<SourceLine>> lines_;
  size_t resolved_ = 1;
};

}  // namespace cannery::sim
