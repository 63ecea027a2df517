#include "model/memory_system.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cannery::sim {

uint64_t MemorySystem::Use(uint64_t first, uint64_t end, float now) {
  const float capacity = costs_.l2_bytes;
  uint64_t hits = 0;
  while (first < end) {
    std::vector<float>& page = pages_.try_emplace(first / kPageRequests, kPageRequests, -1.0f).first->second;
    const uint32_t from = first % kPageRequests,
                   count = std::min<uint64_t>(end - first, kPageRequests - from);
    for (uint32_t i = from; i < from + count; ++i) {
      hits += (page[i] >= 0) & (std::fabs(now - page[i]) < capacity);
      page[i] = now;
    }
    first += count;
  }
  return hits;
}

void MemorySystem::Price(Instruction& copy, uint32_t core, uint64_t bursts, bool bypasses_l2) {
  const bool loads = copy.pipe == kMte2;
  const uint32_t request = costs_.request_bytes, cores = traffic_.size();
  Traffic& traffic = traffic_[core];
  double bytes = 0, hit_bytes = 0;
  for (const GmSpan span : loads ? copy.gm_reads : copy.gm_writes) {
    const uint64_t first = span.begin / request, end = CeilDiv(span.end, request);
    bytes += (end - first) * request;
    if (!bypasses_l2) hit_bytes += Use(first, end, traffic.loaded + traffic.stored) * request;
  }
  const double new_bytes = bytes - hit_bytes;
  if (!bypasses_l2) (loads ? traffic.loaded : traffic.stored) += new_bytes * cores;

  // A store ends in L2. Once L2 is full, each pushes an earlier one out into memory.
  const double excess =
      std::max(traffic.loaded - costs_.l2_room, traffic.loaded + traffic.stored - costs_.l2_bytes);
  const double memory_bytes = loads ? new_bytes : std::clamp(excess / cores, 0.0, new_bytes);
  const double moving = loads
                            ? new_bytes / costs_.load_bytes_per_cycle + hit_bytes / costs_.hit_bytes_per_cycle
                            : bytes / costs_.store_bytes_per_cycle;
  Cost& cost = copy.cost;
  cost.issue = costs_.copy_call;
  cost.busy = std::max({costs_.shortest_copy, bursts * costs_.shortest_burst, moving});
  cost.latency = loads ? costs_.load_latency : costs_.store_latency;
  // A core's first load misses the TLB, and so goes to memory twice.
  if (loads && !std::exchange(traffic.has_loaded, true)) cost.latency *= 2;
  cost.memory = cores * (memory_bytes * (loads ? 1 : costs_.write_back) / costs_.chip_bytes_per_cycle +
                         (bytes - memory_bytes) / costs_.l2_bytes_per_cycle);
  cost.shared_memory = cores * bytes * costs_.shared_slowdown / costs_.chip_bytes_per_cycle;
}

}  // namespace cannery::sim
