#include "checks/gm_history.h"

#include <utility>

#include "base/chip.h"
#include "base/text.h"

namespace cannery::sim {

void Report(Findings& findings, const Race& race) {
  const Place place = std::exchange(findings.place, race.now);
  findings.Report(
      Rule::kCoreRace,
      Format("it %s %s, which core %u %s with no SyncAll in between", race.writes ? "writes" : "reads",
             Describe(race.bytes).c_str(), race.earlier.block, race.earlier_wrote ? "writes" : "reads"),
      race.earlier);
  findings.place = place;
}

bool GmHistory::IsConcurrent(const Touch& earlier) const {
  const uint32_t block = findings_.place.block;
  return earlier.number != 0 && earlier.place.block != block &&
         !handovers.Knows(block, earlier.place.block, earlier.tick);
}

uint64_t GmHistory::Check(GmSpan span, const Touch& now, Kind kind, const Clock& known, Dependencies& found,
                          std::vector<Race>& races) {
  const bool writes = kind != kRead;
  const auto check = [&](GmSpan part, const Touch& earlier, Kind earlier_kind) {
    const bool earlier_wrote = earlier_kind != kRead;
    if (kind == earlier_kind && (kind == kRead || kind == kAtomic)) return;
    if (IsConcurrent(earlier) && (kind != earlier_kind || kind == kWrite)) {
      const Race race = {part, now.place, earlier.place, writes, earlier_wrote};
      if ((writes && earlier_wrote) || !polls.count(race.Reader().site)) races.push_back(race);
    }
    if (earlier.place.block == now.place.block &&
        earlier.number > std::max(known[earlier.pipe], found[earlier.pipe].number)) {
      found[earlier.pipe] = {earlier.number, earlier_wrote, writes, true, part.begin};
    }
  };
  uint64_t shared_bytes = 0;
  bytes_.Update(span, [&](GmSpan part, State& state) {
    for (const Kind earlier : {kRead, kWrite, kAtomic, kZero}) {
      check(part, state[earlier].last, earlier);
      check(part, state[earlier].rival, earlier);
    }
    Touches& touches = state[kind];
    if (IsConcurrent(touches.last)) touches.rival = touches.last;
    if (IsConcurrent(touches.rival)) shared_bytes += part.end - part.begin;
    // The scalar unit's own read is over at once, so it must not hide a copy that is still reading.
    const bool hides_copy = !writes && now.pipe == kScalar && touches.last.pipe != kScalar &&
                            touches.last.place.block == now.place.block &&
                            !handovers.Knows(now.place.block, now.place.block, touches.last.tick);
    if (!hides_copy) touches.last = now;
  });
  return shared_bytes;
}

// The scalar unit writes whole cache lines back, so it overwrites its neighbours' bytes too.
void GmHistory::CheckScalarLines(GmSpan span, const Touch& now, bool cached) {
  const auto check = [&](GmSpan part, const Touch& earlier) {
    if (!IsConcurrent(earlier)) return;
    findings_.Report(
        Rule::kCacheLine,
        Format("core %u writes the cache line around %s too, and one of the two does so by scalar store",
               earlier.place.block, Describe(part).c_str()),
        earlier.place);
  };
  scalar_lines_.Visit(span, check);
  if (!cached) return;
  const GmSpan lines = {span.begin / kCacheLineBytes * kCacheLineBytes, RoundUp(span.end, kCacheLineBytes)};
  bytes_.Visit(lines, [&](GmSpan, const State& state) {
    for (const Kind kind : {kWrite, kAtomic, kZero}) {
      check(span, state[kind].last);
      check(span, state[kind].rival);
    }
  });
  scalar_lines_.Update(lines, [&](GmSpan, Touch& writer) { writer = now; });
}

double GmHistory::CheckAndRecord(const Instruction& instruction, uint32_t number, const Clock& known,
                                 Dependencies& found, std::vector<Race>& races) {
  const Touch now = {findings_.place, handovers.NextTick(findings_.place.block), number, instruction.pipe};
  const bool writes = !instruction.gm_writes.empty();
  const Kind kind = !writes                    ? kRead
                    : instruction.atomic       ? kAtomic
                    : instruction.writes_zeros ? kZero
                                               : kWrite;
  double bytes = 0, shared_bytes = 0;
  for (const GmSpan span : writes ? instruction.gm_writes : instruction.gm_reads) {
    bytes += span.end - span.begin;
    shared_bytes += Check(span, now, kind, known, found, races);
    if (writes) CheckScalarLines(span, now, now.pipe == kScalar && !instruction.bypasses_cache);
  }
  return shared_bytes / bytes;
}

}  // namespace cannery::sim
