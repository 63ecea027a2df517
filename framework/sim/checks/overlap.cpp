#include "checks/overlap.h"

#include <vector>

namespace cannery::sim {
namespace {

// Every lane is written where it was read, or the result is narrower and trails behind the reads.
bool IsInPlace(const Stream& dst, const Stream& src, uint32_t repeat) {
  if (dst.RepeatBytes() != src.RepeatBytes()) {
    return dst.RepeatBytes() < src.RepeatBytes() && dst.ref.address == src.ref.address &&
           dst.block_stride == src.block_stride;
  }
  bool same = true;
  for (const Run run : dst.lanes->Of(repeat)) {
    for (const uint32_t lane : {run.begin, run.end - 1}) {
      same &=
          dst.AddressOf(repeat, lane * dst.lane_bits / 8) == src.AddressOf(repeat, lane * dst.lane_bits / 8);
    }
  }
  return same;
}

}  // namespace

Overlap FindOverlap(const Stream& dst, const Stream& src) {
  const uint32_t begin = std::max(dst.hull.begin, src.hull.begin), end = std::min(dst.hull.end, src.hull.end);
  if (begin >= end) return Overlap::kNone;
  if (dst.IsPacked() && src.IsPacked() && IsInPlace(dst, src, 0)) return Overlap::kInPlace;

  enum Mark : uint8_t { kRead = 1, kWritten = 2, kWrittenNow = 4 };
  std::vector<uint8_t> marks(end - begin);
  // Clears and sets marks on the operand's bytes, and returns those that were there.
  const auto mark = [&](const Stream& stream, uint32_t repeat, uint8_t clear, uint8_t set) {
    uint8_t seen = 0;
    stream.ForEachPieceOf(repeat, [&](uint64_t address, size_t, size_t bytes) {
      const uint64_t last = std::min<uint64_t>(address + bytes, end);
      for (uint64_t byte = std::max<uint64_t>(address, begin); byte < last; ++byte) {
        seen |= marks[byte - begin];
        marks[byte - begin] = (marks[byte - begin] & ~clear) | set;
      }
    });
    return seen;
  };

  Overlap found = Overlap::kNone;
  for (uint32_t repeat = 0; repeat < std::min(dst.lanes->repeats, src.lanes->repeats); ++repeat) {
    if (mark(dst, repeat, 0, kWrittenNow) & kRead) found = std::max(found, Overlap::kInPlace);
    const uint8_t seen = mark(src, repeat, 0, kRead);
    if (seen & kWrittenNow) {
      if (!IsInPlace(dst, src, repeat)) return Overlap::kPartial;
      found = std::max(found, Overlap::kInPlace);
    }
    if (seen & kWritten) found = Overlap::kFeedsLater;
    mark(dst, repeat, kWrittenNow, kWritten);
  }
  return found;
}

}  // namespace cannery::sim
