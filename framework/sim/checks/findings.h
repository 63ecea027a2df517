// The rules, and the record of those that a launch broke.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/sites.h"

namespace cannery::sim {

enum class Rule : uint8_t {
  kUbOverflow,
  kUbBounds,
  kGmBounds,
  kAlignment,
  kParameter,
  kPartialLength,
  kOverlap,
  kUnwritten,
  kPipeHazard,
  kCopyHazard,
  kDeadlock,
  kFlagReused,
  kFlagLeft,
  kEventId,
  kQueue,
  kUseAfterFree,
  kCoreRace,
  kCacheLine,
  kStaleCache,
  kAtomicLeftOn,
  kSyncAll,
  kScalarFault,
};

struct RuleText {
  const char *name, *remedy;
};

RuleText TextOf(Rule rule);

struct Place {
  uint32_t block = 0;
  Site site = kNoSite;
};

struct Finding {
  Rule rule;
  std::string message;
  Place place;
  Place earlier;  // the other party, if there is one
  uint64_t count;
};

// Thrown through the kernel to end the launch; the last finding says why.
struct Halt {};

class Findings {
 public:
  explicit Findings(bool collect) : collect_(collect) {}

  // The caller can go on from here, and does so if the launch collects findings.
  void Report(Rule rule, const std::string& message, Place earlier = {});
  [[noreturn]] void Fail(Rule rule, const std::string& message, Place earlier = {});

  const std::vector<Finding>& all() const { return findings_; }

  // Where the launch is now.
  Place place;

 private:
  bool collect_;
  std::vector<Finding> findings_;
};

}  // namespace cannery::sim
