// Finds the chunks of b that a band may touch, by a tree of two levels. It saves most blocks where neighbours
// in the lists are neighbours in the plane, and costs little elsewhere.
//
// An entry is (low x, low y, -high x, -high y), so that the minimum of entries encloses them. The entries of
// the chunks are in the workspace, and those of their pages in UB.
#pragma once

#include "../boxes/shape_pairs.h"
#include "scratch.h"

namespace cannery {

template <class Pairs>
class ChunkTree {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline ChunkTree(const Pairs& pairs, const OverlappingPairsTiling& tiling,
                              const FinderScratch& own, const AscendC::GlobalTensor<float>& entries)
      : pairs_(pairs),
        tiling_(tiling),
        page_entries_(own.page_entries),
        query_(own.query),
        entries_(entries) {}

  // Stores the entries of this core's share of the chunks. A barrier must follow before ReadPages.
  __aicore__ inline void StoreChunks(const AscendC::GlobalTensor<float>& b) const {
    const ChunkBoundsScratch scratch(pairs_.spare(), tiling_.pairs);
    for (uint32_t first = AscendC::GetBlockIdx() * kBlockShapes; first < tiling_.columns;
         first += tiling_.cores * kBlockShapes) {
      FindChunkBounds(scratch, b, first, Min(tiling_.columns - first, kBlockShapes));
      WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the entries
      CopyOut(entries_[first / kChunkShapes * kEntryFloats], scratch.entries, kLoadChunks * kEntryFloats);
      WaitFor<HardEvent::MTE3_V>();  // for them to leave the arena
    }
  }

  __aicore__ inline void ReadPages() const {
    const Tile<float> entries = PageScratch(pairs_.spare()).entries;
    ordered::Duplicate(page_entries_, kNowhere, RoundUp(tiling_.pages() * kEntryFloats, kRepeatLanes));
    for (uint32_t page = 0; page < tiling_.pages(); ++page) {
      LoadPage(entries, page);
      for (uint32_t half = kPageChunks * kEntryFloats / 2; half >= kBlockLanes; half /= 2) {
        ordered::Min(entries, entries, entries[half], half);
      }
      WaitFor<HardEvent::V_S>();  // for the two entries that remain
      for (uint32_t side = 0; side < kEntryFloats; ++side) {
        page_entries_.SetValue(page * kEntryFloats + side,
                               Min(entries.GetValue(side), entries.GetValue(kEntryFloats + side)));
      }
    }
  }

  // Begins the search for a band of at most kChunkShapes rows.
  __aicore__ inline void Start(const AscendC::GlobalTensor<float>& a, uint32_t first_row, uint32_t rows) {
    const ChunkBoundsScratch scratch(pairs_.spare(), tiling_.pairs);
    FindChunkBounds(scratch, a, first_row, rows);
    // An entry touches the band if it is at most (high x, high y, -low x, -low y) of the band.
    for (uint32_t lane = 0; lane < kBlockLanes; ++lane) {
      query_.SetValue(lane, -scratch.entries.GetValue((lane + kHighX) % kEntryFloats));
    }
    WaitFor<HardEvent::S_V>();  // for the scalar unit to write the query, and the pages before it
    Test(near_pages_, page_entries_, tiling_.pages());
    page_ = UINT32_MAX;
  }

  // The first chunk from `chunk` on that touches the band, or `end` if none before that does.
  __aicore__ inline uint32_t NextNear(uint32_t chunk, uint32_t end) {
    for (; chunk < end; chunk = (page_ + 1) * kPageChunks) {
      const uint32_t page = NextSet(near_pages_, chunk / kPageChunks, tiling_.pages());
      if (page == tiling_.pages()) return end;
      if (page != page_) {
        const Tile<float> entries = PageScratch(pairs_.spare()).entries;
        LoadPage(entries, page);
        Test(near_chunks_, entries, kPageChunks);
        page_ = page;
      }
      const uint32_t first = page * kPageChunks;
      const uint32_t near = NextSet(near_chunks_, Max(chunk, first) - first, kPageChunks);
      if (near < kPageChunks) return Min(first + near, end);
    }
    return end;
  }

  // Whether a chunk touches the band. It is false for any chunk outside the page of the last NextNear.
  __aicore__ inline bool IsNear(uint32_t chunk) const {
    return chunk / kPageChunks == page_ &&
           (near_chunks_[chunk % kPageChunks / kWordEntries] >> chunk % kWordEntries * kEntryFloats & 1) != 0;
  }

 private:
  static constexpr float kNowhere = 0x1.8p127f;  // Above every bound.
  static constexpr uint32_t kLoadChunks = kBlockShapes / kChunkShapes;
  static constexpr uint32_t kWordEntries = kRepeatLanes / kEntryFloats;
  static_assert(kMaxPairBoxes <= kChunkShapes * kPageChunks * kPageChunks, "the pages must fit a page");

  // Sets scratch.entries for the chunks of `count` shapes. Shapes that are not finite, or have no size, are
  // in no pair, and are left out.
  __aicore__ inline void FindChunkBounds(const ChunkBoundsScratch& scratch,
                                         const AscendC::GlobalTensor<float>& shapes, uint32_t first,
                                         uint32_t count) const {
    const uint32_t lanes = RoundUp(count, kChunkShapes);
    const auto& loader = pairs_.a();
    const ShapeTable& table = pairs_.table();
    Arena arena = pairs_.spare();
    loader.Load(table, {0, count}, lanes, LoadScratch(arena, loader.sizes(), kBlockShapes), shapes, first);

    const TileArray& sides = scratch.bounds.sides;
    loader.FindBounds(sides, scratch.bounds.a_temporaries, table, 0, lanes);
    ordered::CompareScalar(scratch.has_area, loader.From(table.fields, 0).size, 0.0f, AscendC::CMPMODE::GT,
                           lanes);
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      if (side >= kHighX) ordered::Muls(sides[side], sides[side], -1.0f, lanes);
      ordered::Select(sides[side], scratch.has_area, sides[side], kNowhere,
                      AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, lanes);
      ordered::BlockReduceMin(scratch.of_blocks[side * lanes / kBlockLanes], sides[side],
                              lanes / kRepeatLanes, kWholeRepeat, 1, 1, 8);
    }
    ordered::BlockReduceMin(scratch.of_repeats, scratch.of_blocks,
                            kBoundSides * lanes / kBlockLanes / kRepeatLanes, kWholeRepeat, 1, 1, 8);
    WaitFor<HardEvent::V_S>();  // for the bounds of each repeat
    for (uint32_t entry = 0; entry < kLoadChunks * kEntryFloats; ++entry) {
      const uint32_t side = entry % kEntryFloats, start = entry / kEntryFloats * kChunkShapes;
      float lowest = kNowhere;
      for (uint32_t lane = start; lane < Min(start + kChunkShapes, lanes); lane += kRepeatLanes) {
        lowest = Min(lowest, scratch.of_repeats.GetValue((side * lanes + lane) / kRepeatLanes));
      }
      scratch.entries.SetValue(entry, lowest);
    }
    WaitFor<HardEvent::S_V>();  // for the scalar unit to write them, before the arena is used again
  }

  __aicore__ inline void LoadPage(const Tile<float>& entries, uint32_t page) const {
    const uint32_t chunks = Min(RoundUp(tiling_.chunks(), kLoadChunks) - page * kPageChunks, kPageChunks);
    ordered::Duplicate(entries, kNowhere, kPageChunks * kEntryFloats);
    WaitFor<HardEvent::V_MTE2>();  // for that, and for earlier work to leave the arena
    CopyIn(entries, entries_[page * kPageChunks * kEntryFloats], chunks * kEntryFloats);
    WaitFor<HardEvent::MTE2_V>();  // for the entries to arrive
  }

  // Gives each entry four bits of `near`, of which the lowest says whether it touches the band.
  __aicore__ inline void Test(uint64_t* near, const Tile<float>& entries, uint32_t count) const {
    const Tile<uint8_t> mask = PageScratch(pairs_.spare()).mask;
    const uint32_t words = CeilDiv(count, kWordEntries);
    CompareGrid(mask, entries, GridOperand(query_, 0, 0), AscendC::CMPMODE::LE, words);
    WaitFor<HardEvent::V_S>();  // for the mask
    for (uint32_t word = 0; word < words; ++word) {
      const uint64_t sides = As<uint64_t>(mask).GetValue(word), halves = sides & sides >> 2;
      near[word] = halves & halves >> 1 & 0x1111111111111111;
    }
  }

  // The first entry from `entry` on whose bit is set, or `count`.
  __aicore__ static inline uint32_t NextSet(const uint64_t* near, uint32_t entry, uint32_t count) {
    for (; entry < count; entry = RoundDown(entry, kWordEntries) + kWordEntries) {
      const uint64_t rest = near[entry / kWordEntries] >> entry % kWordEntries * kEntryFloats;
      if (rest != 0) return entry + static_cast<uint32_t>(AscendC::ScalarGetSFFValue<1>(rest)) / kEntryFloats;
    }
    return count;
  }

  const Pairs& pairs_;
  const OverlappingPairsTiling& tiling_;
  const Tile<float> page_entries_;
  const Tile<float> query_;
  const AscendC::GlobalTensor<float> entries_;
  uint64_t near_pages_[kPageChunks / kWordEntries];
  uint64_t near_chunks_[kPageChunks / kWordEntries];  // Of page_.
  uint32_t page_;
};

}  // namespace cannery
