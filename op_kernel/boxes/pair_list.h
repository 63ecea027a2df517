// Any pairs of a block, one to a lane, computed from gathered boxes.
#pragma once

#include "../common/div_mod.h"
#include "box_cull.h"

namespace cannery {

// Its boxes must fit the table once b's, and a's too if they are more, are rounded up to kRepeatLanes.
// Several batches make a block only when they are whole; its rows then run through all of them.
struct PairBlock {
  uint32_t batches;
  uint32_t rows;
  uint32_t columns;
  bool packed;  // Allows tiles whose rows have no padding and so do not start on a block of UB.
};

// Part of a block. Tiles come with rising rows for the same columns, then go on to higher columns.
struct PairTile {
  uint32_t first_row = 0;
  uint32_t rows = 0;
  uint32_t first_column = 0;
  uint32_t columns = 0;
  uint32_t pitch = 0;  // Lanes from one row to the next.
};

// Pairs whose result is not 0. In any one row or column they come in rising order.
struct PairHits {
  uint32_t count = 0;
  Tile<float> values;
  Tile<int32_t> places;  // row * kPlacesPerRow + column
  Arena spare;           // Free until the next call: more than kBlockLanes floats for each hit.
};
constexpr uint32_t kPlacesPerRow = kBlockBoxes;

class PairList {
 public:
  // Decode or Cover says which `count` pairs they are. The lanes after them repeat one of the block's pairs.
  __aicore__ inline PairList(Arena arena, const BoxPairsTiling& tiling, const BoxTable& table,
                             const BlockBoxes& boxes, uint32_t count)
      : table_(table),
        boxes_(boxes),
        capacity_(tiling.list_lanes),
        count_(count),
        row_(arena.Take(capacity_)),
        column_(arena.Take(capacity_)),
        lanes_(arena.TakeLanes(tiling.formula_tiles, capacity_)),
        arena_(arena) {
    lanes_.set_count(RoundUp(count, kRepeatLanes));
  }

  // The pairs that BoxCull listed.
  __aicore__ inline void Decode(const Tile<int16_t>& numbers) const {
    TileLanes v = lanes_;
    const Tile<float> number = v.Even(), chunk = v.Even();
    const Tile<float>& longer = boxes_.RowsAreLonger() ? row_ : column_;
    const Tile<float>& shorter = boxes_.RowsAreLonger() ? column_ : row_;
    v.Fill(number, static_cast<float>(BoxCull::kNumberBias));
    AscendC::Cast(number, numbers, AscendC::RoundMode::CAST_NONE, count_);
    v.Adds(longer, number, static_cast<float>(-BoxCull::kNumberBias));
    DivMod(v, shorter, longer, kRepeatLanes);
    DivMod(v, chunk, shorter, RoundUp(boxes_.shorter().count, kBlockLanes));
    v.Axpy(longer, chunk, ToFloat(kRepeatLanes));
  }

  // All pairs of a tile, padding included.
  __aicore__ inline void Cover(const PairBlock& block, const PairTile& tile) const {
    TileLanes v = lanes_;
    AscendC::Cast(column_, table_.ramp(), kIntegerToFloat, v.count());
    v.Mins(column_, column_, ToFloat(count_ - 1));
    DivMod(v, row_, column_, tile.pitch);
    v.Adds(row_, row_, ToFloat(tile.first_row));
    v.Adds(column_, column_, ToFloat(tile.first_column));
    if (block.batches == 1) return;
    const Tile<float> batch = v.Even(), row = v.Odd();
    v.Copy(row, row_);
    DivMod(v, batch, row, block.rows);
    v.Axpy(column_, batch, ToFloat(block.columns));
  }

  template <class Formula>
  __aicore__ inline void Evaluate(const Tile<float>& values, const Formula& formula) const {
    TileLanes v = lanes_;
    XyLanes<TileLanes> xy(v);
    Xy<Tile<float>> bytes = xy.Even(), offsets = xy.Even();
    xy.Muls(bytes, Xy<Tile<float>>{row_, column_}, ToFloat(sizeof(float)));
    AscendC::Cast(As<int32_t>(offsets.x), bytes.x, AscendC::RoundMode::CAST_RINT, v.count());
    AscendC::Cast(As<int32_t>(offsets.y), bytes.y, AscendC::RoundMode::CAST_RINT, v.count());
    Arena arena = arena_;
    const Box<Tile<float>> a = GatherBoxes(arena, offsets.x, boxes_.a);
    arena.SwitchBanks();
    const Box<Tile<float>> b = GatherBoxes(arena, offsets.y, boxes_.b);
    formula(lanes_, values, a, b);
  }

  // Work on a hit costs far more than dropping the pairs that do not overlap.
  template <class Formula>
  __aicore__ inline void FindHits(PairHits& hits, const Formula& formula) {
    const Tile<float> values = arena_.Take(capacity_);
    Evaluate(values, formula);
    TileLanes v = lanes_;
    const auto places = As<int32_t>(v.Even());
    const auto zero = v.NewMask();
    const auto hit = As<uint16_t>(zero);
    v.Axpy(column_, row_, ToFloat(kPlacesPerRow));
    v.EqualTo(zero, values, 0.0f);
    AscendC::Cast(places, column_, AscendC::RoundMode::CAST_RINT, v.count());
    AscendC::Not(hit, hit, v.count() / 16);  // NaN is a hit.
    hits.values = arena_.Take(capacity_);
    hits.places = arena_.Take<int32_t>(capacity_);
    hits.spare = arena_;
    Compact(hits.values, values, As<uint32_t>(hit), count_);
    hits.count = Compact(hits.places, places, As<uint32_t>(hit), count_);
    WaitFor<AscendC::HardEvent::V_S>();  // for the hits
  }

 private:
  __aicore__ inline Box<Tile<float>> GatherBoxes(Arena& arena, const Tile<float>& offsets, BoxRun run) const {
    Tile<float> fields[kMaxBoxFields];
    for (uint32_t field = 0; field < table_.fields(); ++field) {
      fields[field] = arena.Take(capacity_);
      AscendC::Gather(fields[field], table_.Field(field, run.first), As<uint32_t>(offsets), 0,
                      lanes_.count());
    }
    return BoxOf(fields, table_.layout());
  }

  const BoxTable& table_;
  const BlockBoxes& boxes_;
  const uint32_t capacity_;
  const uint32_t count_;
  const Tile<float> row_;
  const Tile<float> column_;
  TileLanes lanes_;
  Arena arena_;
};

}  // namespace cannery
