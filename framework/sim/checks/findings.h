// The rules, and the record of those that a launch broke.
#pragma once

#include <cstdint>
#include <map>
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
  kTimeout,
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
  const char* remedy;
  uint64_t count;
};

// Thrown through the kernel to end the launch; the last finding says why.
struct Halt {};

class Findings {
 public:
  // `allow` is null or as in CannerySimOptions; a bad one throws std::invalid_argument.
  Findings(bool collect, const char* allow, Sites& sites);

  // The caller can go on from here, and does so if the launch collects findings.
  // A remedy, if given, replaces the rule's.
  void Report(Rule rule, const std::string& message, Place earlier = {}, const char* remedy = nullptr);
  [[noreturn]] void Fail(Rule rule, const std::string& message, Place earlier = {});

  // Whether the launch passes over this rule at the present place.
  bool IsAllowed(Rule rule);

  const std::vector<Finding>& all() const { return findings_; }

  // Where the launch is now.
  Place place;

 private:
  struct Allowance {
    Rule rule;
    SourceLine place;  // line 0 stands for any
  };

  static Allowance Parse(const std::string& text);

  bool collect_;
  Sites& sites_;
  std::vector<Allowance> allowances_;
  std::map<std::pair<Rule, Site>, bool> allowed_;
  std::vector<Finding> findings_;
};

}  // namespace cannery::sim
