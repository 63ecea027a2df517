// A stable sort by descending key. A record is a float key followed by a 32-bit payload.
#pragma once

#include "ordered.h"
#include "sizes.h"
#include "tile_types.h"

namespace cannery {

constexpr uint32_t kSortGroup = 32;  // Sort32 sorts groups of this many keys.
constexpr uint32_t kRecordBytes = 8;

// Merges `length` records that lie in up to four sorted runs of `run` records. It does so for `groups`
// consecutive sets of that size.
__aicore__ inline void MergeRuns(const Tile<float>& to, const Tile<float>& from, uint32_t length,
                                 uint32_t run, uint32_t groups) {
  const uint32_t runs = CeilDiv(length, run);
  if (runs == 1) return ordered::DataCopy(to, from, 2 * length);
  uint16_t lengths[4] = {};
  for (uint32_t i = 0; i < runs; ++i) lengths[i] = static_cast<uint16_t>(Min(run, length - i * run));
  const AscendC::MrgSortSrcList<float> sources(from, from[2 * run], from[runs > 2 ? 4 * run : 0],
                                               from[runs > 3 ? 6 * run : 0]);
  ordered::MrgSort(to, sources,
                   AscendC::MrgSort4Info(lengths, false, static_cast<uint16_t>((1u << runs) - 1),
                                         static_cast<uint16_t>(groups)));
}

// Merges the groups that Sort32 left in buffers[0], and returns the index of the buffer with the result.
__aicore__ inline uint32_t MergeGroups(const Tile<float>* buffers, uint32_t count) {
  uint32_t from = 0;
  for (uint32_t run = kSortGroup; run < count; run *= 4, from = 1 - from) {
    const uint32_t groups = count / (4 * run), rest = count % (4 * run), last = 2 * (count - rest);
    if (groups > 0) MergeRuns(buffers[1 - from], buffers[from], 4 * run, run, groups);
    if (rest > 0) MergeRuns(buffers[1 - from][last], buffers[from][last], rest, run, 1);
  }
  return from;
}

// `count` is a multiple of kSortGroup. Returns the one of the two buffers that holds the records.
__aicore__ inline Tile<float> SortRecords(const Tile<float>* buffers, const Tile<float>& keys,
                                          const Tile<int32_t>& payloads, uint32_t count) {
  ordered::Sort32(buffers[0], keys, As<uint32_t>(payloads), static_cast<int32_t>(count / kSortGroup));
  return buffers[MergeGroups(buffers, count)];
}

}  // namespace cannery
