// The strategy for a long list of hits: two stable sorts bring each box's best hit to the front of its hits.
// For one hit, this takes a tenth of the scalar unit's time.
#pragma once

#include "../boxes/block_pairs.h"
#include "../common/compact.h"
#include "../common/sort.h"
#include "matches.h"

namespace cannery {

class SortedHitMatcher {
 public:
  __aicore__ inline SortedHitMatcher(const BlockPairs& pairs, const MatchBlock& block, const PairHits& hits)
      : pairs_(pairs),
        block_(block),
        hits_(hits),
        count_(RoundUp(hits.count, kRepeatLanes)),
        scratch_(NearList(pairs.spare()).rest) {}

  __aicore__ inline void Run() const {
    CopyHitsOutOfArena();
    SortByValue();
    Improve(block_.own.rows, pairs_.runs().a.count, scratch_.rows, scratch_.columns, block_.first_column);
    Improve(block_.own.columns, pairs_.runs().b.count, scratch_.columns, scratch_.rows, block_.first_row);
  }

 private:
  // The sorts overwrite the part of the arena where the hits lie. The copy is padded with values of 0.
  __aicore__ inline void CopyHitsOutOfArena() const {
    const MatchScratch& own = block_.own;
    FillMatches({own.values, own.hit_places}, count_, 0);
    ordered::Adds(As<int32_t>(own.values), As<int32_t>(hits_.values), 0, static_cast<int32_t>(hits_.count));
    AscendC::Adds(own.hit_places, hits_.places, 0, static_cast<int32_t>(hits_.count));
    if (pairs_.block().batches == 1) return;  // NanMatcher has left no NaN.
    ReplaceNan(TakeNanLanes(NearList(pairs_.spare()).rest, pairs_.tiling()), own.values, count_);
  }

  // Equal values keep their order, so the lowest index comes first.
  __aicore__ inline void SortByValue() const {
    constexpr int32_t kPlaceBits = 10;
    static_assert(kPlacesPerRow == 1 << kPlaceBits, "a shift must give the row of a place");
    const auto lanes = static_cast<int32_t>(count_);
    const Tile<int32_t>&offsets = scratch_.record_offsets, &places = scratch_.columns;

    ordered::Muls(offsets, pairs_.ramp(), static_cast<int32_t>(kRecordBytes), kBlockShapes);
    const Tile<float> records =
        SortRecords(scratch_.by_value.records, block_.own.values, block_.own.hit_places, count_);
    ordered::Adds(offsets[kBlockShapes], offsets, static_cast<int32_t>(kBlockShapes * kRecordBytes),
                  kBlockShapes);
    ordered::Gather(scratch_.values, records, As<uint32_t>(offsets), 0, count_);
    AscendC::Gather(places, As<int32_t>(records), As<uint32_t>(offsets), sizeof(float), count_);
    FillMatches({scratch_.values[count_], scratch_.rows[count_]}, 1, 0);  // This one stands for no hit.
    AscendC::Duplicate(scratch_.columns[count_], 0, kRepeatLanes);
    AscendC::ShiftRight(scratch_.rows, places, kPlaceBits, lanes);
    ordered::Muls(scratch_.by_value.row_starts, scratch_.rows, static_cast<int32_t>(kPlacesPerRow), lanes);
    ordered::Sub(scratch_.columns, places, scratch_.by_value.row_starts, lanes);
  }

  // Sorts the hits by their box of one side, with a marker in front of each box. The record after a marker is
  // then that box's best hit. If the box has none, it is the next marker, which points to the stand-in for
  // no hit.
  __aicore__ inline void Improve(const Matches& best, uint32_t boxes, const Tile<int32_t>& own_boxes,
                                 const Tile<int32_t>& other_boxes, int32_t first_index) const {
    const SortedHitsScratch::ByBox& sort = scratch_.by_box;
    const uint32_t markers = RoundUp(boxes + 1, kRepeatLanes), total = markers + count_;
    const auto no_hit = static_cast<int32_t>(count_ * sizeof(float));

    ordered::Cast(sort.keys, pairs_.ramp(), kIntegerToFloat, markers);
    AscendC::Cast(sort.keys[markers], own_boxes, kIntegerToFloat, count_);
    AscendC::Duplicate(sort.hit_offsets, no_hit, static_cast<int32_t>(markers));
    AscendC::Muls(sort.hit_offsets[markers], pairs_.ramp(), static_cast<int32_t>(sizeof(float)),
                  static_cast<int32_t>(count_));
    ordered::Muls(sort.keys, sort.keys, -1.0f, static_cast<int32_t>(total));  // The sort is by falling key.
    const Tile<int32_t> records = As<int32_t>(SortRecords(sort.records, sort.keys, sort.hit_offsets, total));

    const Tile<int32_t>&sorted_offsets = sort.hit_offsets, &best_offsets = sort.hit_offsets;
    ordered::Gather(sorted_offsets, records, As<uint32_t>(scratch_.record_offsets), sizeof(float), total);
    ordered::CompareScalar(As<uint8_t>(sort.marker_mask), sorted_offsets, no_hit, AscendC::CMPMODE::EQ,
                           total);
    Compact(sort.marker_offsets, scratch_.record_offsets, sort.marker_mask, total);
    ordered::Gather(best_offsets, records, As<uint32_t>(sort.marker_offsets), kRecordBytes + sizeof(float),
                    boxes);

    ordered::Gather(sort.tops.indices, other_boxes, As<uint32_t>(best_offsets), 0, boxes);
    AscendC::Gather(sort.tops.values, scratch_.values, As<uint32_t>(best_offsets), 0, boxes);
    ordered::Adds(sort.tops.indices, sort.tops.indices, first_index,
                  static_cast<int32_t>(RoundUp(boxes, kRepeatLanes)));
    MergeMatches(sort.temporaries, best, sort.tops, boxes);
  }

  const BlockPairs& pairs_;
  const MatchBlock& block_;
  const PairHits& hits_;
  const uint32_t count_;  // The hits with their padding.
  const SortedHitsScratch scratch_;
};

}  // namespace cannery
