#include "checks/findings.h"

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "base/text.h"

namespace cannery::sim {
namespace {

bool EndsWithPath(const std::string& path, const std::string& end) {
  return end.size() <= path.size() &&
         ("/" + path).compare(path.size() - end.size(), std::string::npos, "/" + end) == 0;
}

// A site names its file by a folder's alias, such as /include-0/x.h. The user gives the real path's end.
bool IsSameFile(std::string of_site, const std::string& given) {
  if (of_site.rfind("/include-", 0) == 0 && of_site != given) of_site.erase(0, of_site.find('/', 1) + 1);
  if (const size_t up = of_site.rfind("../"); up != std::string::npos) of_site.erase(0, up + 3);
  return EndsWithPath(of_site, given) || EndsWithPath(given, of_site);
}

}  // namespace

RuleText TextOf(Rule rule) {
  switch (rule) {
    case Rule::kUbOverflow:
      return {"ub-overflow", "Use smaller tiles, sized from the chip's UB less the API's 8 KiB of scratch."};
    case Rule::kUbBounds:
      return {"ub-bounds", "Check the count, strides and offset against the size given to InitBuffer."};
    case Rule::kGmBounds:
      return {"gm-bounds",
              "Check the offset, and move a tail with DataCopyPad so that it is not rounded up."};
    case Rule::kAlignment:
      return {"alignment", "Start UB operands on 32 bytes, and GM addresses and offsets on an element."};
    case Rule::kParameter:
      return {"parameter", "Keep the argument in its documented range, splitting the call if need be."};
    case Rule::kPartialLength:
      return {"partial-length", "Round the length up: the device silently skips the remainder."};
    case Rule::kOverlap:
      return {"operand-overlap", "Give the result its own buffer."};
    case Rule::kUnwritten:
      return {"unwritten-ub", "Write these lanes first, or keep them out of the result."};
    case Rule::kPipeHazard:
      return {"pipe-hazard", "Pass the tensor through a queue, or put SetFlag and WaitFlag between the two."};
    case Rule::kCopyHazard:
      return {"copy-hazard", "Put a PipeBarrier for that pipe between the two copies."};
    case Rule::kDeadlock:
      return {"deadlock",
              "Give every wait its partner: an earlier SetFlag, a SyncAll on every core, or the store that "
              "it polls for."};
    case Rule::kFlagReused:
      return {"flag-reused", "Wait before setting again, or take a second id with AllocEventID."};
    case Rule::kFlagLeft:
      return {"flag-left-set",
              "Wait for every flag before the kernel ends: a leftover harms the next kernel."};
    case Rule::kEventId:
      return {"event-id",
              "Use ids 0 to 5 from FetchEventID or AllocEventID, and release those you allocate."};
    case Rule::kQueue:
      return {"queue",
              "After InitBuffer, take each tensor through AllocTensor, EnQue, DeQue and FreeTensor."};
    case Rule::kUseAfterFree:
      return {"use-after-free", "Call FreeTensor or Reset only after the tensor's last use."};
    case Rule::kCoreRace:
      return {"core-race",
              "Give each core its own bytes, use an atomic mode, or put SyncAll between the two."};
    case Rule::kCacheLine:
      return {"shared-cache-line",
              "Give each core whole 64-byte lines, or write through UB with DataCopyPad."};
    case Rule::kStaleCache:
      return {"stale-cache", "Call DataCacheCleanAndInvalid after scalar writes and before scalar reads."};
    case Rule::kAtomicLeftOn:
      return {"atomic-left-on",
              "Call SetAtomicNone after the last atomic copy: the mode outlives the kernel."};
    case Rule::kSyncAll:
      return {"sync-all",
              "Launch at most one block a core, with a mixed task type or 32 zeroed bytes a core."};
    case Rule::kTimeout:
      return {"timeout", "Check the conditions of the loops around this line, or allow more time."};
    case Rule::kScalarFault:
      break;
  }
  return {"scalar-fault", "Check the values that reach this line, the tiling data above all."};
}

Findings::Findings(bool collect, const char* allow, Sites& sites) : collect_(collect), sites_(sites) {
  std::istringstream lines(allow ? allow : "");
  for (std::string line; std::getline(lines, line);) allowances_.push_back(Parse(line));
}

Findings::Allowance Findings::Parse(const std::string& text) {
  const size_t at = text.find('@'), colon = text.rfind(':');
  SourceLine place = {"", 0};
  if (at != std::string::npos) {
    if (colon != std::string::npos && colon > at + 1)
      place = {text.substr(at + 1, colon - at - 1), atoi(&text[colon + 1])};
    if (place.line <= 0)
      throw std::invalid_argument(Format("allow takes 'rule' or 'rule@file:line', got '%s'", text.c_str()));
  }
  std::string names;
  for (int number = 0; number <= static_cast<int>(Rule::kScalarFault); ++number) {
    const auto rule = static_cast<Rule>(number);
    if (text.substr(0, at) == TextOf(rule).name) return {rule, place};
    names += Format("%s%s", number ? ", " : "", TextOf(rule).name);
  }
  throw std::invalid_argument(Format("allow takes the rules %s, got '%s'", names.c_str(), text.c_str()));
}

bool Findings::IsAllowed(Rule rule) {
  if (allowances_.empty()) return false;
  const auto [entry, is_new] = allowed_.try_emplace({rule, place.site});
  if (!is_new) return entry->second;
  for (const auto& [allowed_rule, where] : allowances_) {
    if (allowed_rule != rule) continue;
    if (where.line == 0) return entry->second = true;
    for (const SourceLine& line : sites_.LinesOf(place.site))
      entry->second |= line.line == where.line && IsSameFile(line.file, where.file);
  }
  return entry->second;
}

void Findings::Report(Rule rule, const std::string& message, Place earlier, const char* remedy) {
  if (IsAllowed(rule)) return;
  for (Finding& finding : findings_) {
    if (collect_ && finding.rule == rule && finding.place.site == place.site) {
      ++finding.count;
      return;
    }
  }
  findings_.push_back({rule, message, place, earlier, remedy ? remedy : TextOf(rule).remedy, 1});
  if (!collect_) throw Halt{};
}

void Findings::Fail(Rule rule, const std::string& message, Place earlier) {
  findings_.push_back({rule, message, place, earlier, TextOf(rule).remedy, 1});
  throw Halt{};
}

}  // namespace cannery::sim
