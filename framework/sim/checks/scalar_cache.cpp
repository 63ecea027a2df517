#include "checks/scalar_cache.h"

#include "base/chip.h"

namespace cannery::sim {
namespace {

uint64_t LineOf(uint64_t address) { return address / kCacheLineBytes * kCacheLineBytes; }

// One bit for each byte of the line that lies in `span`.
uint64_t BytesIn(uint64_t line, GmSpan span) {
  const uint64_t begin = std::max(span.begin, line) - line,
                 end = std::min(span.end, line + kCacheLineBytes) - line;
  return ~uint64_t{0} >> (kCacheLineBytes - (end - begin)) << begin;
}

}  // namespace

void ScalarCaches::Access(uint32_t core, GmSpan span, bool scalar, bool writes) {
  const uint64_t self = uint64_t{1} << core;
  if (scalar) {
    for (uint64_t line = LineOf(span.begin); line < span.end; line += kCacheLineBytes)
      lines_[line].holders |= self;
  }
  for (auto entry = lines_.lower_bound(LineOf(span.begin)); entry != lines_.end() && entry->first < span.end;
       ++entry) {
    Line& line = entry->second;
    const uint64_t bytes = BytesIn(entry->first, span);
    // Writing a line back overwrites all of it. So a stale byte anywhere in the line harms a write, whereas a
    // read is harmed only by the bytes that it reads.
    const uint64_t affected = writes ? ~uint64_t{0} : bytes;
    if ((line.dirty_bytes & affected) && !(scalar && line.dirty_core == core)) {
      findings_.Report(Rule::kStaleCache,
                       "a scalar store to the line of " + Describe(span) + " has not been written back",
                       line.scalar_store);
    } else if (scalar && (line.outdated_holders & self) && (line.outdated_bytes & affected)) {
      findings_.Report(Rule::kStaleCache,
                       "the core cached " + Describe(span) + " before their line was last written",
                       line.last_store);
    }
    if (!writes) continue;
    line.last_store = findings_.place;
    line.outdated_holders |= line.holders & ~(scalar ? self : 0);
    if (line.outdated_holders) line.outdated_bytes |= bytes;
    if (scalar) {
      line.dirty_bytes |= bytes;
      line.dirty_core = core;
      line.scalar_store = findings_.place;
    }
  }
}

void ScalarCaches::Watch(uint32_t core, const Instruction& instruction) {
  const bool cached = instruction.pipe == kScalar && !instruction.bypasses_cache;
  for (const GmSpan span : instruction.gm_reads) Access(core, span, cached, false);
  for (const GmSpan span : instruction.gm_writes) Access(core, span, cached, true);
}

bool ScalarCaches::Holds(uint32_t core, uint64_t address) const {
  const auto line = lines_.find(LineOf(address));
  return line != lines_.end() && (line->second.holders >> core & 1);
}

void ScalarCaches::Flush(uint32_t core, GmSpan span) {
  const uint64_t others = ~(uint64_t{1} << core);
  for (auto entry = lines_.lower_bound(LineOf(span.begin));
       entry != lines_.end() && entry->first < span.end;) {
    Line& line = entry->second;
    line.holders &= others;
    line.outdated_holders &= others;
    if (line.dirty_core == core) line.dirty_bytes = 0;
    entry = line.holders ? std::next(entry) : lines_.erase(entry);
  }
}

}  // namespace cannery::sim
