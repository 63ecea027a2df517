// Finds each box's best hit without the scalar unit, which takes ten times as long for a hit.
#pragma once

#include "../boxes/box_pairs.h"
#include "../common/sort.h"
#include "matches.h"

namespace cannery {

class SortedHits {
 public:
  // Sorts by falling value. Equal values keep their order, so the lowest index comes first. `count` is a
  // multiple of kRepeatLanes, reached with values of 0. The inputs lie outside the arena.
  __aicore__ inline SortedHits(Arena arena, const Tile<int32_t>& ramp, const Tile<float>& values,
                               const Tile<int32_t>& places, uint32_t count)
      : ramp_(ramp),
        count_(count),
        values_(arena.Take(kBlockBoxes + kBankLanes)),
        rows_(arena.Take<int32_t>(kBlockBoxes + kBankLanes)),
        columns_(arena.Take<int32_t>(kBlockBoxes + kBankLanes)),
        record_offsets_(arena.Take<int32_t>(kMaxRecords)),
        arena_(arena) {
    constexpr int32_t kPlaceBits = 10;
    static_assert(kPlacesPerRow == 1 << kPlaceBits, "a shift divides a place");
    const Tile<float> buffers[] = {arena.Take(2 * kBlockBoxes), arena.Take(2 * kBlockBoxes)};
    const Tile<int32_t> row_starts = arena.Take<int32_t>(kBlockBoxes);
    const auto lanes = static_cast<int32_t>(count);

    AscendC::Muls(record_offsets_, ramp, static_cast<int32_t>(kRecordBytes), kBlockBoxes);
    const Tile<float> records = SortRecords(buffers, values, places, count);
    AscendC::Adds(record_offsets_[kBlockBoxes], record_offsets_,
                  static_cast<int32_t>(kBlockBoxes * kRecordBytes), kBlockBoxes);
    AscendC::Gather(values_, records, As<uint32_t>(record_offsets_), 0, count);
    AscendC::Gather(columns_, As<int32_t>(records), As<uint32_t>(record_offsets_), sizeof(float), count);
    // After the hits comes one that stands for none.
    FillMatches({values_[count], rows_[count]}, 1, 0);
    AscendC::Duplicate(columns_[count], 0, kRepeatLanes);
    AscendC::ShiftRight(rows_, columns_, kPlaceBits, lanes);
    AscendC::Muls(row_starts, rows_, static_cast<int32_t>(kPlacesPerRow), lanes);
    AscendC::Sub(columns_, columns_, row_starts, lanes);
  }

  __aicore__ inline void ImproveRows(const Matches& best, uint32_t rows, int32_t first_column) const {
    Improve(best, rows, rows_, columns_, first_column);
  }

  __aicore__ inline void ImproveColumns(const Matches& best, uint32_t columns, int32_t first_row) const {
    Improve(best, columns, columns_, rows_, first_row);
  }

 private:
  static constexpr uint32_t kMaxRecords = 2 * kBlockBoxes;
  static_assert(kNearListFloats + 4 * (kBlockBoxes + kBankLanes) + 7 * kMaxRecords <= kCullFloats,
                "the sorted hits and the buffers of Improve must fit beside the list of near pairs");

  // Sorts the hits by box, behind a marker for each box. What follows a marker is then its box's best hit, or
  // the next marker, which points to the hit that stands for none.
  __aicore__ inline void Improve(const Matches& best, uint32_t boxes, const Tile<int32_t>& own,
                                 const Tile<int32_t>& other, int32_t first_index) const {
    const uint32_t markers = RoundUp(boxes + 1, kRepeatLanes), total = markers + count_;
    const auto none = static_cast<int32_t>(count_ * sizeof(float));
    Arena arena = arena_;
    const Tile<float> keys = arena.Take(kMaxRecords);
    const Tile<int32_t> hit_offsets = arena.Take<int32_t>(kMaxRecords);
    const Arena after_sort = arena;
    const Tile<float> buffers[] = {arena.Take(2 * kMaxRecords), arena.Take(2 * kMaxRecords)};
    const Tile<int32_t> marker_offsets = arena.Take<int32_t>(kBlockBoxes);
    const Tile<uint32_t> is_marker = arena.Take<uint32_t>(kBankLanes);

    AscendC::Cast(keys, ramp_, kIntegerToFloat, markers);
    AscendC::Cast(keys[markers], own, kIntegerToFloat, count_);
    AscendC::Duplicate(hit_offsets, none, static_cast<int32_t>(markers));
    AscendC::Muls(hit_offsets[markers], ramp_, static_cast<int32_t>(sizeof(float)),
                  static_cast<int32_t>(count_));
    AscendC::Muls(keys, keys, -1.0f, static_cast<int32_t>(total));
    const Tile<int32_t> records = As<int32_t>(SortRecords(buffers, keys, hit_offsets, total));

    AscendC::Gather(hit_offsets, records, As<uint32_t>(record_offsets_), sizeof(float), total);
    AscendC::CompareScalar(As<uint8_t>(is_marker), hit_offsets, none, AscendC::CMPMODE::EQ, total);
    Compact(marker_offsets, record_offsets_, is_marker, total);
    AscendC::Gather(hit_offsets, records, As<uint32_t>(marker_offsets), kRecordBytes + sizeof(float), boxes);

    const Matches top{keys, As<int32_t>(keys[kBlockBoxes])};
    AscendC::Gather(top.indices, other, As<uint32_t>(hit_offsets), 0, boxes);
    AscendC::Gather(top.values, values_, As<uint32_t>(hit_offsets), 0, boxes);
    AscendC::Adds(top.indices, top.indices, first_index, static_cast<int32_t>(RoundUp(boxes, kRepeatLanes)));
    MergeMatches(after_sort, best, top, boxes);
  }

  const Tile<int32_t> ramp_;
  const uint32_t count_;
  const Tile<float> values_;
  const Tile<int32_t> rows_;
  const Tile<int32_t> columns_;
  const Tile<int32_t> record_offsets_;  // In bytes.
  const Arena arena_;
};

}  // namespace cannery
