// The pairs of a band, which is some consecutive rows against all columns. They arrive block by block, and
// those of any one row by rising column. So a stable sort by row puts them in order.
#pragma once

#include "../boxes/pair_block.h"
#include "../common/compact.h"
#include "../common/div_mod.h"
#include "scratch.h"

#if __NPU_ARCH__ != 2002
#include "../common/sort.h"
#endif

namespace cannery {

// Value i belongs to the pair whose number is numbers[i] + first_number, which is row * pitch + column.
struct NumberedValues {
  Tile<float> values;
  Tile<int32_t> numbers;
  uint32_t count;
  uint32_t first_number;
  PairTile tile;  // Its first row and column count from the start of a and of b.
};

class Band {
 public:
  __aicore__ inline Band(const TileArray& lists, float threshold) : lists_(lists), threshold_(threshold) {}

  __aicore__ inline uint32_t count() const { return count_; }
  // Each addition starts on a block, so this is more than count().
  __aicore__ inline uint32_t lanes_used() const { return used_; }

  // Rows are kept negated, because the sort is by falling key. The gaps between additions sort last. A band
  // that only counts uses no lanes, and never fills.
  __aicore__ inline void Clear(bool only_counts) {
    only_counts_ = only_counts;
    ordered::Duplicate(lists_[kRow], -2.0f * kMaxPairBoxes, lists_.lanes);
    count_ = used_ = 0;
  }

  // Adds the pairs whose value is above the threshold. Returns false if they do not fit.
  __aicore__ inline bool Add(const NumberedValues& found, const PickScratch& scratch) {
    if (found.count == 0) return true;
    TileLanes v = scratch.temporaries;
    v.set_count(RoundUp(found.count, kRepeatLanes));
    const Tile<float> rows = v.Even(), picked_rows = v.Even(), columns = v.Odd();
    ordered::Cast(columns, found.numbers, kIntegerToFloat, v.count());
    v.Also().GreaterThan(As<uint8_t>(scratch.above), found.values, threshold_);
    if (found.first_number != 0) v.Adds(columns, columns, ToFloat(found.first_number));
    DivMod(v, rows, columns, found.tile.pitch);
    v.LessThan(As<uint8_t>(scratch.in_tile), columns, ToFloat(found.tile.columns));
    v.Also().Muls(rows, rows, -1.0f);
    v.Adds(columns, columns, ToFloat(found.tile.first_column));
    AscendC::And(scratch.above, scratch.above, scratch.in_tile, 2 * kRepeatLanes);

    const Tile<uint32_t> picked = As<uint32_t>(scratch.above);
    const uint32_t count = Compact(picked_rows, rows, picked, found.count);
    count_ += count;
    if (count == 0 || only_counts_) return true;
    if (used_ + count > lists_.lanes) return false;
    ordered::Adds(lists_[kRow][used_], picked_rows, -ToFloat(found.tile.first_row), count);
    Compact(lists_[kColumn][used_], columns, picked, found.count);
    Compact(lists_[kValue][used_], found.values, picked, found.count);
    used_ += RoundUp(count, kBlockLanes);
    return true;
  }

  // Leaves the pairs in order in scratch.sorted. `ramp` is 0, 1, 2... up to kBlockShapes.
  __aicore__ inline void Sort(const BandSortScratch& scratch, const Tile<int32_t>& ramp,
                              const PairTile& band) const {
    FindOrder(scratch, ramp, band);
    WaitForVector();  // for the order
    for (uint32_t part = 0; part < kPairParts; ++part) {
      AscendC::Gather(scratch.sorted[part], lists_[part], As<uint32_t>(scratch.order), 0, count_);
    }
    ordered::Abs(scratch.sorted[kRow], scratch.sorted[kRow], count_);
  }

 private:
#if __NPU_ARCH__ == 2002  // ascend310p has no Sort32, so the scalar unit does a counting sort.
  __aicore__ inline void FindOrder(const BandSortScratch& scratch, const Tile<int32_t>& /*ramp*/,
                                   const PairTile& band) const {
    const Tile<float> keys = lists_[kRow];
    uint16_t places[kBlockShapes + 1];
    for (uint32_t row = 0; row <= band.rows; ++row) places[row] = 0;
    WaitFor<AscendC::HardEvent::V_S>();  // for the rows, and for earlier work to leave the arena
    for (uint32_t lane = 0; lane < used_; ++lane) {
      const uint32_t row = RowOf(keys.GetValue(lane)) - band.first_row;
      if (row < band.rows) ++places[row + 1];
    }
    for (uint32_t row = 1; row < band.rows; ++row) places[row] += places[row - 1];
    for (uint32_t lane = 0; lane < used_; ++lane) {
      const uint32_t row = RowOf(keys.GetValue(lane)) - band.first_row;
      if (row < band.rows) scratch.order.SetValue(places[row]++, static_cast<int32_t>(lane * sizeof(float)));
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the order
  }

  __aicore__ static inline uint32_t RowOf(float key) {
    return static_cast<uint32_t>(static_cast<int32_t>(-key));
  }
#else
  __aicore__ inline void FindOrder(const BandSortScratch& scratch, const Tile<int32_t>& ramp,
                                   const PairTile& /*band*/) const {
    const uint32_t lanes = RoundUp(used_, kRepeatLanes);
    const Tile<int32_t>& offsets = scratch.offsets;
    ordered::Muls(offsets, ramp, int32_t{sizeof(float)}, Min(lanes, kBlockShapes));
    for (uint32_t first = kBlockShapes; first < lanes; first += kBlockShapes) {
      ordered::Adds(offsets[first], offsets, static_cast<int32_t>(first * sizeof(float)), kBlockShapes);
    }
    const Tile<int32_t> records = As<int32_t>(SortRecords(scratch.records, lists_[kRow], offsets, lanes));
    ordered::Muls(offsets, offsets, int32_t{kRecordBytes / sizeof(float)}, lanes);
    ordered::Gather(scratch.order, records, As<uint32_t>(offsets), sizeof(float), count_);
  }
#endif

  const TileArray lists_;
  const float threshold_;
  bool only_counts_ = false;
  uint32_t count_ = 0;
  uint32_t used_ = 0;
};

}  // namespace cannery
