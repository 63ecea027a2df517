#include "model/scalar_caches.h"

#include <algorithm>
#include <utility>

#include "base/chip.h"

namespace cannery::sim {
namespace {

// More scalar work than this in one piece is taken to be a loop or a wait, which takes no more code.
constexpr double kMaxStraightRun = 32;

}  // namespace

uint32_t CodeLayout::Visit(Site site, uint64_t cycles) {
  if (site >= lines_.size()) lines_.resize(site + 1, kUnplaced);
  limit_ = 0;
  if (lines_[site] == kUnplaced) {
    lines_[site] = end_ / kCodeLineBytes;
    limit_ = end_ + kCodeLineBytes;
    Extend(cycles);
  }
  return lines_[site];
}

void CodeLayout::Extend(double cycles) {
  if (end_ >= limit_) return;
  end_ = std::min<uint32_t>(limit_, end_ + kCodeBytesPerCycle * std::min(cycles, kMaxStraightRun));
}

double InstructionCache::MoveToFront(uint32_t line, const Costs& costs) {
  const auto place = std::find(lines_.begin(), lines_.end() - 1, line);
  const bool hits = std::exchange(*place, line) == line;
  std::rotate(lines_.begin(), place, place + 1);
  if (hits) return 0;
  if (line >= fetched_.size()) fetched_.resize(line + 1);
  const double stall = fetched_[line] ? costs.code_miss : costs.first_code_miss;
  fetched_[line] = true;
  return stall;
}

bool DataCache::Misses(uint64_t address) {
  lines_.resize(kScalarCacheBytes / kCacheLineBytes);
  const uint64_t line = address / kCacheLineBytes;
  // Every argument would start in the same slot here, unlike on the device, so each gets an offset.
  const uint64_t place = line + ArgumentAt(address) * 101;
  return std::exchange(lines_[place % lines_.size()], line) != line;
}

}  // namespace cannery::sim
