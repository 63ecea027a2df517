// Any pairs of a block, one to a lane. Their shapes are gathered from the table.
#pragma once

#include "../common/div_mod.h"
#include "../common/integers.h"
#include "../formulas/xy_lanes.h"
#include "pair_cull.h"

namespace cannery {

// Call Decode or Cover to say which pairs the list holds, then Gather, then the formula, and perhaps
// PackHits. The lanes after the last pair repeat some pair of the block.
class PairList {
 public:
  __aicore__ inline PairList(const Arena& arena, const PairsTiling& tiling, const ShapeTable& table,
                             const BlockRuns& runs, uint32_t count)
      : scratch_(arena, tiling), table_(table), runs_(runs), capacity_(tiling.list_lanes), count_(count) {
    scratch_.temporaries.set_count(RoundUp(count, kRepeatLanes));
  }

  __aicore__ inline const ListScratch& scratch() const { return scratch_; }

  // Takes the pairs that PairCull listed.
  __aicore__ inline void Decode(const Tile<int16_t>& numbers) const {
    TileLanes v = scratch_.temporaries;
    const Tile<float> biased = v.Even(), chunk = v.Even();
    const Tile<float>& on_longer = runs_.RowsAreLonger() ? scratch_.rows : scratch_.columns;
    const Tile<float>& on_shorter = runs_.RowsAreLonger() ? scratch_.columns : scratch_.rows;
    if (const uint32_t used = count_ % kRepeatLanes) {
      uint64_t padding[2] = {UINT64_MAX << used, 0};
      ordered::Duplicate(numbers[count_ - used], static_cast<int16_t>(PairCull::kNumberBias), padding, 1, 1,
                         8);
    }
    ShortsToFloats(v, biased, numbers);
    // DivMod leaves each remainder in place of the dividend.
    v.Adds(on_longer, biased, static_cast<float>(-PairCull::kNumberBias));
    DivMod(v, on_shorter, on_longer, kRepeatLanes);
    DivMod(v, chunk, on_shorter, RoundUp(runs_.shorter().count, kBlockLanes));
    v.Axpy(on_longer, chunk, ToFloat(kRepeatLanes));
  }

  // Takes all pairs of a tile, with the padding of its rows.
  __aicore__ inline void Cover(const PairBlock& block, const PairTile& tile) const {
    TileLanes v = scratch_.temporaries;
    const Tile<float>&rows = scratch_.rows, &columns = scratch_.columns, &lane = columns;
    ordered::Cast(lane, table_.ramp, kIntegerToFloat, v.count());
    v.Mins(lane, lane, ToFloat(count_ - 1));
    DivMod(v, rows, lane, tile.pitch);  // The remainder is the column.
    v.Adds(rows, rows, ToFloat(tile.first_row));
    v.Also().Adds(columns, columns, ToFloat(tile.first_column));
    if (block.batches == 1) return;
    const Tile<float> batch = v.Even(), row_in_batch = v.Odd();
    v.Copy(row_in_batch, rows);
    DivMod(v, batch, row_in_batch, block.rows);
    v.Axpy(columns, batch, ToFloat(block.columns));
    v.Mins(columns, columns, ToFloat(runs_.b.count - 1));  // The last batch's padding would leave the table.
  }

  // Fills a_fields and b_fields.
  __aicore__ inline void Gather() const {
    TileLanes v = scratch_.temporaries;
    XyLanes<TileLanes> xy(v);
    Xy<Tile<float>> bytes = xy.Even();
    xy.Muls(bytes, Xy<Tile<float>>{scratch_.rows, scratch_.columns}, ToFloat(sizeof(float)));
    ToInteger(As<int32_t>(bytes.x), bytes.x, v.count());
    ToInteger(As<int32_t>(bytes.y), bytes.y, v.count());
    WaitForVector();  // for the offsets
    GatherSide(scratch_.a_fields, As<uint32_t>(bytes.x), runs_.a);
    GatherSide(scratch_.b_fields, As<uint32_t>(bytes.y), runs_.b);
  }

  // Drops the pairs whose value is 0, because the work on a hit costs far more. NaN is a hit.
  __aicore__ inline void PackHits(PairHits& hits) const {
    const TileLanes& v = scratch_.temporaries;
    const HitScratch packed(scratch_.after_values, capacity_);
    const Tile<float>& places = scratch_.columns;
    const Tile<uint16_t>& zero_mask = packed.hit_mask;
    v.Axpy(places, scratch_.rows, ToFloat(kPlacesPerRow));
    v.Also().EqualTo(As<uint8_t>(zero_mask), scratch_.values, 0.0f);
    ToInteger(packed.all_places, places, v.count());
    AscendC::Not(packed.hit_mask, zero_mask, v.count() / kWordPairs);
    Compact(packed.values, scratch_.values, As<uint32_t>(packed.hit_mask), count_);
    const uint32_t count = Compact(packed.places, packed.all_places, As<uint32_t>(packed.hit_mask), count_);
    hits = {count, packed.values, packed.places, packed.spare};
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to pack the hits
  }

 private:
  __aicore__ inline void GatherSide(const TileArray& fields, const Tile<uint32_t>& offsets,
                                    ShapeRun run) const {
    for (uint32_t field = 0; field < fields.count; ++field) {
      AscendC::Gather(fields[field], table_.fields[field][run.first], offsets, 0,
                      scratch_.temporaries.count());
    }
  }

  ListScratch scratch_;
  const ShapeTable& table_;
  const BlockRuns& runs_;
  const uint32_t capacity_;
  const uint32_t count_;
};

}  // namespace cannery
