// Simulated addresses in GM. Each argument of a launch owns a range of 2^48 addresses and starts in the
// middle of it. So an access before or after an argument still names it, and its start is aligned.
#pragma once

#include <cstdint>
#include <string>

#include "base/text.h"

namespace cannery::sim {

struct GmSpan {
  uint64_t begin, end;
};

constexpr int kRangeBits = 48;

constexpr uint64_t ArgumentAt(uint64_t address) { return address >> kRangeBits; }
constexpr uint64_t StartOf(uint64_t argument) { return (2 * argument + 1) << (kRangeBits - 1); }

inline std::string Describe(GmSpan span) {
  const uint64_t argument = ArgumentAt(span.begin);
  return Format("bytes %ld to %ld of argument %lu", static_cast<int64_t>(span.begin - StartOf(argument)),
                static_cast<int64_t>(span.end - StartOf(argument)), argument);
}

}  // namespace cannery::sim
