// State for ranges of bytes. Its size follows the pattern of the ranges, not how often they are touched.
#pragma once

#include <algorithm>
#include <map>

#include "base/instruction.h"

namespace cannery::sim {

template <typename State>
class IntervalMap {
 public:
  // Calls visit(part, state) for each part of `span` that has state.
  template <typename Visitor>
  void Visit(GmSpan span, Visitor visit) const {
    for (auto part = parts_.upper_bound(span.begin); part != parts_.end() && part->second.begin < span.end;
         ++part) {
      visit(GmSpan{std::max(part->second.begin, span.begin), std::min(part->first, span.end)},
            part->second.state);
    }
  }

  // Calls change(part, state) on parts that cover `span` exactly; new parts start as State{}.
  template <typename Change>
  void Update(GmSpan span, Change change) {
    auto part = SplitAt(span.begin);
    for (uint64_t next = span.begin; next < span.end; next = part++->first) {
      if (part == parts_.end() || part->second.begin > next) {
        const uint64_t end = part == parts_.end() ? span.end : std::min(part->second.begin, span.end);
        part = parts_.emplace_hint(part, end, Part{next, State{}});
      } else if (part->first > span.end) {
        part = std::prev(SplitAt(span.end));
      }
      change(GmSpan{next, part->first}, part->second.state);
    }
  }

  void Erase(GmSpan span) {
    const auto last = SplitAt(span.end);  // First, since it could cut the part that the other split returns.
    parts_.erase(SplitAt(span.begin), last);
  }

 private:
  struct Part {
    uint64_t begin;
    State state;
  };
  using Parts = std::map<uint64_t, Part>;  // by end

  // Returns the first part at or after `address`.
  typename Parts::iterator SplitAt(uint64_t address) {
    const auto part = parts_.upper_bound(address);
    if (part != parts_.end() && part->second.begin < address) {
      parts_.emplace_hint(part, address, part->second);
      part->second.begin = address;
    }
    return part;
  }

  Parts parts_;
};

}  // namespace cannery::sim
