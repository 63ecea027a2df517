#include "base/lanes.h"

namespace cannery::sim {

void Runs::Append(Run run) {
  if (count_ && run.begin <= Limit()) {
    runs_[count_ - 1].end = run.end;
  } else if (run.begin < run.end) {
    runs_[count_++] = run;
  }
}

Runs Runs::First(uint32_t lanes) {
  Runs runs;
  runs.Append({0, lanes});
  return runs;
}

Runs Runs::FromBits(uint64_t low, uint64_t high, uint32_t lanes) {
  Runs runs;
  for (const uint32_t base : {0u, 64u}) {
    uint64_t bits = base ? high : low;
    while (bits != 0) {
      // Adding the lowest set bit carries through the run that it starts.
      const uint64_t carried = bits + (bits & -bits);
      const uint32_t begin = base + __builtin_ctzll(bits),
                     end = base + (carried ? __builtin_ctzll(carried) : 64);
      if (begin < lanes) runs.Append({begin, std::min(end, lanes)});
      bits &= carried;
    }
  }
  return runs;
}

Runs Runs::Grouped(uint32_t size) const {
  Runs groups;
  for (const Run run : *this) groups.Append({run.begin / size, CeilDiv(run.end, size)});
  return groups;
}

}  // namespace cannery::sim
