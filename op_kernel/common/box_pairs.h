// The overlaps of a block of boxes of a (rows) with a block of boxes of b (columns), for any kernel:
//
//   pairs.Load(a, a_first, b, b_first, block);
//   if (pairs.Cull()) {
//     for (PairHits hits; pairs.NextHits(hits);) ...  // every other pair is 0
//   } else {
//     for (PairTile tile; pairs.NextTile(tile);) pairs.Evaluate(values, tile), ...
//   }
#pragma once

#include "box_cull.h"
#include "box_overlap.h"

namespace cannery {

// Its boxes must fit the table once b's, and a's too if they are more, are rounded up to kRepeatLanes.
// Several batches make a block only when they are whole and `packed`; its rows then run through all of them.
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

// What BoxPairs computes for a pair unless it is given another formula.
struct OverlapFormula {
  BoxLayout layout;
  Measure measure;

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, typename Lanes::Value out, const Box<Field>& a,
                                    const Box<Field>& b) const {
    BoxOverlap(v, out, a, b, layout, measure);
  }
};

class BoxPairs {
 public:
  __aicore__ inline BoxPairs(AscendC::TPipe& pipe, const BoxPairsTiling& tiling)
      : tiling_(tiling),
        arena_(pipe, tiling.arena_floats),
        table_(arena_, tiling.layout, tiling.fields, tiling.table_lanes, kBlockBoxes) {}

  // The most lanes that a tile has.
  __aicore__ inline uint32_t tile_lanes() const { return tiling_.grid_rows * kRepeatLanes; }
  // 0, 1, 2... up to kBlockBoxes.
  __aicore__ inline const Tile<int32_t>& ramp() const { return table_.ramp(); }
  __aicore__ inline const BoxTable& table() const { return table_; }
  __aicore__ inline const BlockBoxes& boxes() const { return boxes_; }
  __aicore__ inline OverlapFormula Overlap() const { return {tiling_.layout, tiling_.measure}; }
  // Free between the calls of Evaluate, and before Load.
  __aicore__ inline Arena spare() const { return arena_; }

  __aicore__ inline void Load(const AscendC::GlobalTensor<float>& a, uint64_t a_first,
                              const AscendC::GlobalTensor<float>& b, uint64_t b_first,
                              const PairBlock& block) {
    block_ = block;
    boxes_ = BlockBoxes(block.batches * block.rows, block.batches * block.columns);

    Arena arena = arena_;
    const Tile<float> raw = arena.Take(table_.columns() * tiling_.table_lanes);
    AscendC::Duplicate(raw, 0.0f, static_cast<int32_t>(table_.columns() * boxes_.lanes));
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the padding, and for the last block to leave the arena
    table_.Fetch(raw, boxes_.a.first, a, a_first, boxes_.a.count);
    table_.Fetch(raw, boxes_.b.first, b, b_first, boxes_.b.count);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the boxes
    Tile<float> split[kMaxBoxColumns];
    table_.Split(arena, split, raw, boxes_.lanes);
    table_.Prepare(arena, split, boxes_.lanes);
  }

  // Whether so few pairs are near that NextHits is to be used. The block's longer side, rounded up to
  // kRepeatLanes, times its shorter, rounded up to kBlockLanes, is at most kBlockPairs; the shorter is at
  // most kBlockShortSide.
  __aicore__ inline bool Cull() {
    if (block_.batches > 1) return false;
    listed_ = 0;
    near_ = BoxCull(table_, boxes_).List(arena_);
    return near_ != BoxCull::kTooMany;
  }

  // The scalar unit may read the hits at once. There may be none.
  __aicore__ inline bool NextHits(PairHits& hits) { return NextHits(hits, Overlap()); }

  // What the formula leaves in its temporaries lasts until the next call, but for the first even and odd one.
  template <class Formula>
  __aicore__ inline bool NextHits(PairHits& hits, const Formula& formula) {
    if (listed_ == near_) return false;
    const uint32_t count = Least(near_ - listed_, tiling_.list_lanes);
    Arena arena = arena_;
    const auto numbers = arena.Take<int16_t>(kNearListFloats)[listed_];
    listed_ += count;
    List list = TakeList(arena, count);
    const Tile<float> values = arena.Take(tiling_.list_lanes);

    TileLanes v = list.lanes;
    const Tile<float> number = v.Even(), chunk = v.Even();
    const Tile<float>& longer = boxes_.RowsAreLonger() ? list.row : list.column;
    const Tile<float>& shorter = boxes_.RowsAreLonger() ? list.column : list.row;
    v.Fill(number, static_cast<float>(BoxCull::kNumberBias));  // The lanes after `count` repeat pair 0.
    AscendC::Cast(number, numbers, AscendC::RoundMode::CAST_NONE, count);
    v.Adds(longer, number, static_cast<float>(-BoxCull::kNumberBias));
    DivideWhole(v, shorter, longer, kRepeatLanes);
    DivideWhole(v, chunk, shorter, RoundUp(boxes_.shorter().count, kBlockLanes));
    v.Axpy(longer, chunk, AsFloat(kRepeatLanes));
    EvaluateList(arena, values, list, formula);
    KeepHits(arena, hits, values, list, count);
    return true;
  }

  // Start with an empty PairTile. `most_columns` is a multiple of kRepeatLanes.
  __aicore__ inline bool NextTile(PairTile& tile, uint32_t most_columns = kBlockBoxes) const {
    tile.first_row += tile.rows;
    if (tile.first_row == boxes_.a.count) {
      tile.first_row = 0;
      tile.first_column += tile.columns;
      if (tile.first_column == block_.columns) return false;
    }
    const uint32_t rows = boxes_.a.count - tile.first_row, columns = block_.columns - tile.first_column;
    if (UsesGrids()) {
      tile.columns = Least(columns, kRepeatLanes);
      tile.pitch = kRepeatLanes;
      tile.rows = Pieces(rows, Pieces(rows, tiling_.grid_rows));
    } else {
      tile.columns = Least(columns, Least(most_columns, tiling_.list_lanes));
      tile.pitch =
          block_.packed && tile.columns == block_.columns ? columns : RoundUp(tile.columns, kBlockLanes);
      tile.rows = Least(rows, tiling_.list_lanes / tile.pitch);
    }
    return true;
  }

  // `values` has tile_lanes() lanes, and is best even. Its padding gets values that mean nothing.
  __aicore__ inline void Evaluate(const Tile<float>& values, const PairTile& tile) const {
    Evaluate(values, tile, Overlap());
  }

  template <class Formula>
  __aicore__ inline void Evaluate(const Tile<float>& values, const PairTile& tile,
                                  const Formula& formula) const {
    if (UsesGrids()) return EvaluateGrid(values, tile, formula);
    Arena arena = arena_;
    const uint32_t count = tile.rows * tile.pitch;
    List list = TakeList(arena, count);
    TileLanes v = list.lanes;
    AscendC::Cast(list.column, ramp(), kIntegerToFloat, v.count());
    v.Mins(list.column, list.column, AsFloat(count - 1));
    DivideWhole(v, list.row, list.column, tile.pitch);
    v.Adds(list.row, list.row, AsFloat(tile.first_row));
    v.Adds(list.column, list.column, AsFloat(tile.first_column));
    if (block_.batches > 1) {
      const Tile<float> batch = v.Even(), row = v.Odd();
      v.Copy(row, list.row);
      DivideWhole(v, batch, row, block_.rows);
      v.Axpy(list.column, batch, AsFloat(block_.columns));
    }
    EvaluateList(arena, values, list, formula);
  }

 private:
  // Any pairs of the block, one to a lane.
  struct List {
    Tile<float> row;
    Tile<float> column;
    TileLanes lanes;
  };

  // Divides whole numbers below 2^17 that are held as floats, leaving the remainder in `number`.
  __aicore__ static inline void DivideWhole(const TileLanes& v, const Tile<float>& quotient,
                                            const Tile<float>& number, uint32_t divisor) {
    constexpr float kRounder = AngleConstants<float>::kRounder;
    v.Adds(quotient, number, AsFloat(divisor - 1) * -0.5f);
    v.Muls(quotient, quotient, 1.0f / AsFloat(divisor));
    v.Adds(quotient, quotient, kRounder);
    v.Adds(quotient, quotient, -kRounder);
    v.Axpy(number, quotient, -AsFloat(divisor));
  }

  // A grid gathers nothing, which pays unless most of its lanes or rows stay empty.
  __aicore__ inline bool UsesGrids() const {
    constexpr uint32_t kFewestGridPairs = 400, kFewestGridColumns = 28;
    const uint32_t columns = Least(block_.columns, kRepeatLanes);
    return block_.batches == 1 && columns >= kFewestGridColumns && columns * block_.rows >= kFewestGridPairs;
  }

  template <class Formula>
  __aicore__ inline void EvaluateGrid(const Tile<float>& values, const PairTile& tile,
                                      const Formula& formula) const {
    Arena arena = arena_;
    const GridLanes v(arena.TakeLanes(tiling_.formula_tiles, tile_lanes()), tile.rows);
    const uint32_t skipped = tile.first_row % kBlockLanes;
    GridOperand a[kMaxBoxFields], b[kMaxBoxFields];
    for (uint32_t field = 0; field < table_.fields(); ++field) {
      const Tile<float> blocks =
          arena.Take(RoundUp(tiling_.grid_rows + kBlockLanes - 1, kBlockLanes) * kBlockLanes);
      SpreadToBlocks(blocks, table_.Field(field, tile.first_row - skipped), skipped + tile.rows);
      a[field] = PerRow(blocks[skipped * kBlockLanes]);
      b[field] = PerColumn(table_.Field(field, boxes_.b.first + tile.first_column));
    }
    formula(v, values, BoxOf(a, tiling_.layout), BoxOf(b, tiling_.layout));
  }

  __aicore__ inline List TakeList(Arena& arena, uint32_t count) const {
    List list{arena.Take(tiling_.list_lanes), arena.Take(tiling_.list_lanes),
              arena.TakeLanes(tiling_.formula_tiles, tiling_.list_lanes)};
    list.lanes.set_count(RoundUp(count, kRepeatLanes));
    return list;
  }

  __aicore__ inline Box<Tile<float>> GatherBoxes(Arena& arena, const Tile<float>& offsets, BoxRun run,
                                                 uint32_t count) const {
    Tile<float> fields[kMaxBoxFields];
    for (uint32_t field = 0; field < table_.fields(); ++field) {
      fields[field] = arena.Take(tiling_.list_lanes);
      AscendC::Gather(fields[field], table_.Field(field, run.first), As<uint32_t>(offsets), 0, count);
    }
    return BoxOf(fields, tiling_.layout);
  }

  template <class Formula>
  __aicore__ inline void EvaluateList(Arena arena, const Tile<float>& values, const List& list,
                                      const Formula& formula) const {
    TileLanes v = list.lanes;
    XyLanes<TileLanes> xy(v);
    Xy<Tile<float>> bytes = xy.Even(), offsets = xy.Even();
    xy.Muls(bytes, Xy<Tile<float>>{list.row, list.column}, AsFloat(sizeof(float)));
    AscendC::Cast(As<int32_t>(offsets.x), bytes.x, AscendC::RoundMode::CAST_RINT, v.count());
    AscendC::Cast(As<int32_t>(offsets.y), bytes.y, AscendC::RoundMode::CAST_RINT, v.count());
    const Box<Tile<float>> a = GatherBoxes(arena, offsets.x, boxes_.a, v.count());
    arena.SwitchBanks();
    const Box<Tile<float>> b = GatherBoxes(arena, offsets.y, boxes_.b, v.count());
    formula(list.lanes, values, a, b);
  }

  // Scalar work on a hit costs far more than dropping the pairs that were near but do not overlap.
  __aicore__ inline void KeepHits(Arena arena, PairHits& hits, const Tile<float>& values, const List& list,
                                  uint32_t count) const {
    TileLanes v = list.lanes;
    const auto places = As<int32_t>(v.Even());
    const auto zero = v.NewMask();
    const auto hit = As<uint16_t>(zero);
    v.Axpy(list.column, list.row, AsFloat(kPlacesPerRow));
    v.EqualTo(zero, values, 0.0f);
    AscendC::Cast(places, list.column, AscendC::RoundMode::CAST_RINT, v.count());
    AscendC::Not(hit, hit, v.count() / 16);  // NaN is a hit.
    hits.values = arena.Take(tiling_.list_lanes);
    hits.places = arena.Take<int32_t>(tiling_.list_lanes);
    hits.spare = arena;
    Compact(hits.values, values, As<uint32_t>(hit), count);
    hits.count = Compact(hits.places, places, As<uint32_t>(hit), count);
    WaitFor<AscendC::HardEvent::V_S>();  // for the hits
  }

  BoxPairsTiling tiling_;
  Arena arena_;
  BoxTable table_;
  PairBlock block_;
  BlockBoxes boxes_;
  uint32_t near_;
  uint32_t listed_;
};

}  // namespace cannery
