// Where in the kernel an instruction came from. A site is a call stack, turned into lines only when asked.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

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
  Sites(std::string path, uintptr_t base) : path_(std::move(path)), base_(base) {}

  // Walks the frames from the caller up to `root`.
  Site Capture(const void* root, const char* call);

  const char* CallAt(Site site) const { return sites_[site].call; }
  // Innermost first, without the simulator's own headers.
  std::vector<SourceLine> LinesOf(Site site);

 private:
  struct Stack {
    const char* call;
    std::vector<uintptr_t> returns;
  };

  void Resolve();

  std::string path_;
  uintptr_t base_;
  std::vector<Stack> sites_ = {{"", {}}};
  std::unordered_map<uint64_t, Site> by_hash_;
  std::unordered_map<uintptr_t, std::vector<SourceLine>> lines_;
  size_t resolved_ = 1;
};

}  // namespace cannery::sim
