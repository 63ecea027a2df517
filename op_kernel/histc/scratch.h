// The UB of the histc kernel: a Scratch, then the buffers of one counting strategy. The host counts the same
// layouts.
#pragma once

#include "../common/arena.h"
#include "../common/core_barrier.h"

namespace cannery {
namespace histc {

using Words = Tile<int32_t>;

// The length of a tile, in 32-bit words. ascend310p gives most of its UB to counters.
constexpr uint32_t kLongTile = 8192;
constexpr uint32_t kShortTile = 4096;

// What every strategy uses. It follows the input queue's one tile. In this order, a 64 KiB row of banks ends
// after the first tile of `work` and after `keys`.
struct Scratch {
  CANNERY_HOST_DEVICE Scratch(Arena& arena, uint32_t tile)
      : work(arena.Take(2 * (tile + kRepeatLanes))),
        keys_and_spare(arena.Take(2 * (tile + kRepeatLanes))),
        keys(SubTile(As<int32_t>(keys_and_spare), 0, tile)),
        spare(SubTile(As<int32_t>(keys_and_spare), tile + kRepeatLanes, tile)),
        in_range(arena.Take<uint8_t>(kLongTile / 32)),
        spare_mask(arena.Take<uint8_t>(kLongTile / 32)),
        ramp(arena.Take<int32_t>(kRepeatLanes)),
        barrier_flags(arena.Take<int32_t>(tile == kShortTile ? kBarrierWords : 0)) {}

  // Room for an even and an odd tile. Every step lays it out anew, as an arena of its own.
  Tile<float> work;
  // The next two tiles as one buffer, for a merge sort.
  Tile<float> keys_and_spare;
  // An even tile in which values are widened and become keys.
  Words keys;
  // An odd tile that every step may overwrite.
  Words spare;
  Tile<uint8_t> in_range;
  Tile<uint8_t> spare_mask;
  // The numbers 0 to 63.
  Words ramp;
  // Only the barrier of ascend310p uses UB, and the other chips have none to spare.
  Words barrier_flags;
};

// A one-hot row is a block that holds a tiny counter for each bin of a group.
constexpr uint32_t kGroupBins = 128;
constexpr uint32_t kMaxGroups = 2;

struct OneHotScratch {
  static constexpr uint32_t kTableWords = ((2 * kMaxGroups - 1) * kGroupBins + 8) * kBlockLanes;
  static constexpr uint32_t kTotalWords = kMaxGroups * kGroupBins * kBlockLanes;

  CANNERY_HOST_DEVICE explicit OneHotScratch(Arena& arena)
      : table(arena.Take<int32_t>(kTableWords)), totals(arena.Take<int32_t>(kTotalWords)) {}

  Words table;   // The one-hot rows, with rows of zeros on both sides, and then four masks.
  Words totals;  // Eight partial counts for each bin.
};

// A tile of this many keys takes one Sort32 call, and 13 steps of a binary search.
constexpr uint32_t kSortTile = 8064;
constexpr uint32_t kMaxEdges = 4096;

struct SortedScratch {
  CANNERY_HOST_DEVICE explicit SortedScratch(Arena& arena)
      : at_least(arena.Take<int32_t>(kMaxEdges + kBlockLanes)) {}

  Words at_least;  // How many keys lie at or above each edge.
};

constexpr uint32_t kWindowBins = kMaxEdges - kBlockLanes;
// A core saves at most this many sorted tiles in workspace before it counts them.
constexpr uint32_t kBatchTiles = 64;
// The words that the keys of a saved tile take, with their padding.
constexpr uint32_t kSavedKeyWords = kLongTile;

struct WindowScratch {
  CANNERY_HOST_DEVICE explicit WindowScratch(Arena& arena)
      : window(arena), spans(arena.Take<int32_t>(kBatchTiles * kBlockLanes)) {}

  SortedScratch window;
  Words spans;  // A block for each saved tile: where the window's keys end in it, and where they start.
};

// One atomic copy adds at most this much to a bin.
constexpr uint32_t kMaxRun = 512;

struct RunScratch {
  CANNERY_HOST_DEVICE explicit RunScratch(Arena& arena)
      : lengths(arena.Take<int32_t>(kMaxRun * kBlockLanes)) {}

  Words lengths;  // Block i holds i + 1, since a copy must start on a block.
};

constexpr uint32_t kCounterWords = 40960;

// Both strategies of ascend310p count in UB.
struct CounterScratch {
  CANNERY_HOST_DEVICE explicit CounterScratch(Arena& arena) : counters(arena.Take<int32_t>(kCounterWords)) {}

  Words counters;
};

}  // namespace histc
}  // namespace cannery
