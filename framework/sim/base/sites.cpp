#include "base/sites.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace cannery::sim {
namespace {

// The names that cannery.sim.compile gives to two folders in a kernel's debug information.
constexpr char kOwnHeaders[] = "/cannery-sim/", kKernelFolder[] = "/kernel/";

// The frame record of x86-64 and of aarch64.
struct Frame {
  const Frame* caller;
  uintptr_t return_address;
};

template <typename Visit>
[[gnu::no_sanitize_address]] void WalkFrames(const void* start, const void* root, Visit visit) {
  for (auto* frame = static_cast<const Frame*>(start); frame->caller > frame && frame->caller < root;
       frame = frame->caller) {
    visit(frame->return_address);
  }
}

bool IsIn(uintptr_t address, uintptr_t base) {
  Dl_info binary;
  return dladdr(reinterpret_cast<void*>(address), &binary) &&
         reinterpret_cast<uintptr_t>(binary.dli_fbase) == base;
}

std::string ShellWord(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

bool ReadLine(FILE* stream, std::string& line) {
  line.clear();
  int letter;
  while ((letter = fgetc(stream)) != EOF && letter != '\n') line += static_cast<char>(letter);
  return letter != EOF;
}

}  // namespace

Site Sites::CaptureAt(uintptr_t instruction, const void* start, const void* root, const char* call) {
  uint64_t hash = reinterpret_cast<uintptr_t>(call) + instruction;
  WalkFrames(start, root,
             [&](uintptr_t address) { hash = (hash ^ (hash >> 29) ^ address) * 0x9e3779b97f4a7c15; });
  const auto known = by_hash_.find(hash);
  if (known != by_hash_.end()) return known->second;

  Stack& stack = sites_.emplace_back(Stack{call, {}});
  if (instruction) stack.returns.push_back(instruction + 1);
  WalkFrames(start, root, [&](uintptr_t address) {
    stack.returns.push_back(address);
    const char* code = reinterpret_cast<const char*>(address);
    stack.out_of_line |= code > entry_.out_of_line_begin && code <= entry_.out_of_line_end;
  });
  return by_hash_[hash] = sites_.size() - 1;
}

std::vector<SourceLine> Sites::LinesOf(Site site) {
  if (site >= resolved_) Resolve();
  std::vector<SourceLine> stack;
  for (const uintptr_t address : sites_[site].returns)
    stack.insert(stack.end(), lines_[address].begin(), lines_[address].end());
  return stack;
}

void Sites::Resolve() {
  // A command line holds this many addresses with room to spare.
  constexpr size_t kBatchLetters = 60000;
  while (resolved_ < sites_.size()) {
    std::string addresses;
    for (; resolved_ < sites_.size() && addresses.size() < kBatchLetters; ++resolved_) {
      for (const uintptr_t address : sites_[resolved_].returns) {
        if (lines_.try_emplace(address).second && IsIn(address, base_))
          addresses += Format(" %zx", address - base_ - 1);
      }
    }
    if (addresses.empty()) continue;

    // For each address: the address, then a place for each level of inlining.
    const std::string command = "addr2line -aie " + ShellWord(path_) + addresses;
    const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "re"), pclose);
    uintptr_t address = 0;
    for (std::string place; output && ReadLine(output.get(), place);) {
      if (place.rfind("0x", 0) == 0) {
        address = base_ + strtoull(place.c_str(), nullptr, 16) + 1;
      } else if (place.rfind(kOwnHeaders, 0) != 0) {
        const size_t colon = place.rfind(':'),
                     folder = place.rfind(kKernelFolder, 0) == 0 ? sizeof(kKernelFolder) - 1 : 0;
        const int line = atoi(place.c_str() + colon + 1);
        if (line > 0 && place.find("<generated>") == std::string::npos)
          lines_[address].push_back({place.substr(folder, colon - folder), line});
      }
    }
  }
}

}  // namespace cannery::sim
