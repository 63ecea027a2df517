#include "checks/gm_history.h"

#include "machine/global_memory.h"
#include "report/text.h"

namespace cannery::sim {

bool GmHistory::IsConcurrent(const Touch& earlier) const {
  const uint32_t block = findings_.place.block;
  return earlier.number != 0 && earlier.place.block != block &&
         std::min(epochs_[earlier.place.block], epochs_[block]) <= earlier.epoch;
}

uint64_t GmHistory::Check(GmSpan span, const Touch& now, bool writes, const Clock& known,
                          Dependencies& found) {
  const auto check = [&](GmSpan part, const Touch& earlier, bool earlier_wrote) {
    // Atomic updates commute. So does zeroing, which is how every core prepares a SyncAll workspace.
    if (writes && earlier_wrote && now.atomic && earlier.atomic) return;
    if (IsConcurrent(earlier) && !(writes && earlier_wrote && now.zeros && earlier.zeros)) {
      findings_.Report(Rule::kCoreRace,
                       Format("it %s %s, which core %u %s with no SyncAll in between",
                              writes ? "writes" : "reads", GlobalMemory::Describe(part).c_str(),
                              earlier.place.block, earlier_wrote ? "writes" : "reads"),
                       earlier.place);
    }
    if (earlier.place.block == now.place.block &&
        earlier.number > std::max(known[earlier.pipe], found[earlier.pipe].number)) {
      found[earlier.pipe] = {earlier.number, earlier_wrote, writes, true, part.begin};
    }
  };
  uint64_t shared_bytes = 0;
  bytes_.Update(span, [&](GmSpan part, State& state) {
    check(part, state.writes.last, true);
    check(part, state.writes.rival, true);
    if (writes) {
      check(part, state.reads.last, false);
      check(part, state.reads.rival, false);
    }
    Touches& touches = writes ? state.writes : state.reads;
    if (IsConcurrent(touches.last)) touches.rival = touches.last;
    if (IsConcurrent(touches.rival)) shared_bytes += part.end - part.begin;
    // The scalar unit's own read is over at once, so it must not hide a copy that is still reading.
    const bool hides_copy = !writes && now.pipe == kScalar && touches.last.pipe != kScalar &&
                            touches.last.place.block == now.place.block && touches.last.epoch == now.epoch;
    if (!hides_copy) touches.last = now;
  });
  return shared_bytes;
}

// The scalar unit writes whole cache lines back, so it overwrites its neighbours' bytes too.
void GmHistory::CheckScalarLines(GmSpan span, const Touch& now) {
  const auto check = [&](GmSpan part, const Touch& earlier) {
    if (!IsConcurrent(earlier)) return;
    findings_.Report(
        Rule::kCacheLine,
        Format("core %u writes the cache line around %s too, and one of the two does so by scalar store",
               earlier.place.block, GlobalMemory::Describe(part).c_str()),
        earlier.place);
  };
  scalar_lines_.Visit(span, check);
  if (now.pipe != kScalar) return;
  const GmSpan lines = {span.begin / kCacheLineBytes * kCacheLineBytes, RoundUp(span.end, kCacheLineBytes)};
  bytes_.Visit(lines, [&](GmSpan, const State& state) { check(span, state.writes.last); });
  scalar_lines_.Update(lines, [&](GmSpan, Touch& writer) { writer = now; });
}

double GmHistory::CheckAndRecord(const Instruction& instruction, uint32_t number, const Clock& known,
                                 Dependencies& found) {
  const Touch now = {findings_.place,    epochs_[findings_.place.block], number, instruction.pipe,
                     instruction.atomic, instruction.writes_zeros};
  const bool writes = !instruction.gm_writes.empty();
  double bytes = 0, shared_bytes = 0;
  for (const GmSpan span : writes ? instruction.gm_writes : instruction.gm_reads) {
    bytes += span.end - span.begin;
    shared_bytes += Check(span, now, writes, known, found);
    if (writes) CheckScalarLines(span, now);
  }
  return shared_bytes / bytes;
}

}  // namespace cannery::sim
