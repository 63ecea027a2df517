// The overlaps of a block of boxes of a (rows) with a block of boxes of b (columns), for any kernel:
//
//   pairs.Load(a, a_first, b, b_first, block);
//   if (pairs.Cull()) {
//     for (PairHits hits; pairs.NextHits(hits);) ...  // every other pair is 0
//   } else {
//     for (PairTile tile; pairs.NextTile(tile);) pairs.Evaluate(values, tile), ...
//   }
#pragma once

#include "kernel_operator.h"  // Before any formula: it defines __aicore__.

#include "../formulas/box_overlap.h"
#include "pair_list.h"

namespace cannery {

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
  __aicore__ inline const PairBlock& block() const { return block_; }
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
    const uint32_t count = Min(near_ - listed_, tiling_.list_lanes);
    Arena arena = arena_;
    const auto numbers = arena.Take<int16_t>(kNearListFloats)[listed_];
    listed_ += count;
    PairList list(arena, tiling_, table_, boxes_, count);
    list.Decode(numbers);
    list.FindHits(hits, formula);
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
      tile.columns = Min(columns, kRepeatLanes);
      tile.pitch = kRepeatLanes;
      tile.rows = CeilDiv(rows, CeilDiv(rows, tiling_.grid_rows));
    } else {
      tile.columns = Min(columns, Min(most_columns, tiling_.list_lanes));
      tile.pitch =
          block_.packed && tile.columns == block_.columns ? columns : RoundUp(tile.columns, kBlockLanes);
      tile.rows = Min(rows, tiling_.list_lanes / tile.pitch);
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
    ListOf(tile).Evaluate(values, formula);
  }

  // The hits among the pairs of a tile, in a block that is too small or too narrow for grids.
  __aicore__ inline void FindHits(PairHits& hits, const PairTile& tile) const {
    ListOf(tile).FindHits(hits, Overlap());
  }

 private:
  __aicore__ inline PairList ListOf(const PairTile& tile) const {
    PairList list(arena_, tiling_, table_, boxes_, tile.rows * tile.pitch);
    list.Cover(block_, tile);
    return list;
  }

  // A grid gathers nothing, which pays unless most of its lanes or rows stay empty.
  __aicore__ inline bool UsesGrids() const {
    constexpr uint32_t kMinGridPairs = 400, kMinGridColumns = 28;
    const uint32_t columns = Min(block_.columns, kRepeatLanes);
    return block_.batches == 1 && columns >= kMinGridColumns && columns * block_.rows >= kMinGridPairs;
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

  BoxPairsTiling tiling_;
  Arena arena_;
  BoxTable table_;
  PairBlock block_;
  BlockBoxes boxes_;
  uint32_t near_;
  uint32_t listed_;
};

}  // namespace cannery
