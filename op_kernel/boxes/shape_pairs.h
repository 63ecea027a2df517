// The pair engine. It runs a formula on a block of shapes of a (rows) against a block of shapes of b
// (columns):
//
//   pairs.Load(a, a_first, b, b_first, block);
//   if (formula.IsZeroApart() && pairs.Cull()) {
//     for (PairHits hits; pairs.NextHits(hits, formula);) ...  // Every other pair is 0.
//   } else {
//     for (PairTile tile; pairs.NextTile(tile);) pairs.Evaluate(values, tile, formula), ...
//   }
//
// formulas/box_shape.h shows what a kind of shape and a formula are.
#pragma once

#include <type_traits>

#include "block_pairs.h"
#include "pair_list.h"
#include "shape_loader.h"

namespace cannery {

template <class ShapeA, class ShapeB = ShapeA>
class ShapePairs : public BlockPairs {
 public:
  // Two sides of the same type are prepared in one pass, so their shape objects must be equal too.
  __aicore__ inline ShapePairs(AscendC::TPipe& pipe, const PairsTiling& tiling, const ShapeA& a,
                               const ShapeB& b)
      : BlockPairs(pipe, tiling), a_(a, tiling.a), b_(b, tiling.b), grid_(arena_, tiling) {}

  __aicore__ inline const ShapeLoader<ShapeA>& a() const { return a_; }
  __aicore__ inline const ShapeLoader<ShapeB>& b() const { return b_; }

  // Fills the table with the block's shapes, from numbers `a_first` and `b_first` on.
  __aicore__ inline void Load(const AscendC::GlobalTensor<float>& a, uint64_t a_first,
                              const AscendC::GlobalTensor<float>& b, uint64_t b_first,
                              const PairBlock& block) {
    block_ = block;
    runs_ = BlockRuns(block.batches * block.rows, block.batches * block.columns);
    if constexpr (kOneKind) {
      Arena arena = arena_;
      const LoadScratch scratch(arena, a_.sizes(), tiling_.table_lanes);
      a_.StartLoad(scratch, runs_.lanes);
      a_.Fetch(scratch.raw, runs_.a.first, a, a_first, runs_.a.count);
      b_.Fetch(scratch.raw, runs_.b.first, b, b_first, runs_.b.count);
      a_.FinishLoad(table_, 0, runs_.lanes, scratch);
    } else {
      LoadSide(a_, runs_.a, a, a_first);  // Its padding may reach into b's lanes, so b comes second.
      LoadSide(b_, runs_.b, b, b_first);
    }
  }

  // Writes the bounds of the block's shapes to scratch.sides, in the lanes that they have in the table.
  __aicore__ inline void FindBounds(const BoundsScratch& scratch) const {
    if constexpr (kOneKind) {
      a_.FindBounds(scratch.sides, scratch.a_temporaries, table_, 0, runs_.lanes);
    } else {
      a_.FindBounds(scratch.sides, scratch.a_temporaries, table_, runs_.a.first, LanesOf(runs_.a));
      b_.FindBounds(scratch.sides, scratch.b_temporaries, table_, runs_.b.first, LanesOf(runs_.b));
    }
  }

  // Lists the near pairs for NextHits, or returns false if they are too many. The shorter side of the block
  // must be at most kBlockShortSide, and the block with its padding at most kBlockPairs.
  __aicore__ inline bool Cull() { return ListNearPairs(false); }

  // As Cull, but it lists no pair with a shape that is not finite, although such a pair gives NaN. If
  // hides_shapes(), the caller deals with those, by finite_rows() and finite_columns().
  __aicore__ inline bool CullFinite() { return ListNearPairs(true); }
  __aicore__ inline bool hides_shapes() const { return hides_shapes_; }

  // Runs the formula on the next list of near pairs, or returns false after the last. A list may have no hit.
  // The scalar unit may read the hits at once. The formula's temporaries keep their values until the next
  // call.
  template <class Formula>
  __aicore__ inline bool NextHits(PairHits& hits, const Formula& formula) {
    if (near_done_ == near_count_) return false;
    const NearList near(arena_);
    const uint32_t count = Min(near_count_ - near_done_, tiling_.list_lanes);
    const PairList list(near.rest, tiling_, table_, runs_, count);
    list.Decode(near.numbers[near_done_]);
    near_done_ += count;
    EvaluateList(list.scratch().values, list, formula);
    list.PackHits(hits);
    return true;
  }

  // Runs the formula on a tile. `values` has tile_lanes() lanes and is fastest if it is even. The padding of
  // its rows gets values that mean nothing.
  template <class Formula>
  __aicore__ inline void Evaluate(const Tile<float>& values, const PairTile& tile,
                                  const Formula& formula) const {
    if (UsesGrids()) return EvaluateGrid(values, tile, formula);
    EvaluateList(values, ListOf(tile), formula);
  }

  // Finds the hits among the pairs of a tile. The block must be one that does not use grids.
  template <class Formula>
  __aicore__ inline void FindHits(PairHits& hits, const PairTile& tile, const Formula& formula) const {
    const PairList list = ListOf(tile);
    EvaluateList(list.scratch().values, list, formula);
    list.PackHits(hits);
  }

 private:
  static constexpr bool kOneKind = std::is_same<ShapeA, ShapeB>::value;

  __aicore__ static inline uint32_t LanesOf(ShapeRun run) { return RoundUp(run.count, kRepeatLanes); }

  __aicore__ inline bool ListNearPairs(bool only_finite) {
    if (block_.batches > 1) return false;
    const CullScratch scratch(arena_, tiling_);
    const PairCull cull(scratch, table_.ramp, runs_);
    FindBounds(scratch.marking.bounds);
    hides_shapes_ = only_finite && HideNotFinite(cull);
    near_count_ = cull.List(near_count_ == PairCull::kTooMany);  // A block is mostly like the one before.
    near_done_ = 0;
    return near_count_ != PairCull::kTooMany;
  }

  // Returns whether there was any shape to hide.
  __aicore__ inline bool HideNotFinite(const PairCull& cull) const {
    cull.FindFinite(finite_rows(), runs_.a);
    cull.FindFinite(finite_columns(), runs_.b);
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write those bits
    if (finite_rows().HasAll() && finite_columns().HasAll()) return false;
    cull.HideNotFinite(finite_rows(), runs_.a);
    cull.HideNotFinite(finite_columns(), runs_.b);
    return true;
  }

  template <class Loader>
  __aicore__ inline void LoadSide(const Loader& loader, ShapeRun run,
                                  const AscendC::GlobalTensor<float>& shapes, uint64_t source) const {
    Arena arena = arena_;
    loader.Load(table_, run, LanesOf(run), LoadScratch(arena, loader.sizes(), tiling_.table_lanes), shapes,
                source);
  }

  __aicore__ inline PairList ListOf(const PairTile& tile) const {
    const PairList list(NearList(arena_).rest, tiling_, table_, runs_, tile.rows * tile.pitch);
    list.Cover(block_, tile);
    return list;
  }

  template <class Formula>
  __aicore__ inline void EvaluateList(Tile<float> values, const PairList& list,
                                      const Formula& formula) const {
    const ListScratch& scratch = list.scratch();
    list.Gather();
    formula(scratch.temporaries, values, a_.From(scratch.a_fields, 0), b_.From(scratch.b_fields, 0));
  }

  template <class Formula>
  __aicore__ inline void EvaluateGrid(Tile<float> values, const PairTile& tile,
                                      const Formula& formula) const {
    // Operands start on a block, so the rows are spread from the last multiple of kBlockLanes on.
    const uint32_t skipped = tile.first_row % kBlockLanes, rows = skipped + tile.rows;
    const uint32_t a_fields = tiling_.a.fields, b_fields = tiling_.b.fields;
    const uint32_t field_pitch = table_.fields.lanes, blocks_pitch = grid_.row_fields.lanes;
    const Tile<float> first_rows = table_.fields.all[runs_.a.first + tile.first_row - skipped];
    const Tile<float> first_columns = table_.fields.all[runs_.b.first + tile.first_column];
    GridOperand a[ShapeA::kMaxFields], b[ShapeB::kMaxFields];
    WaitForVector();  // for the table, and for the previous grid to finish with its rows
    for (uint32_t field = 0; field < a_fields; ++field) {
      const Tile<float> blocks = grid_.row_fields.all[field * blocks_pitch];
      AlsoSpreadToBlocks(blocks, first_rows[field * field_pitch], rows);
      a[field] = PerRow(blocks[skipped * kBlockLanes]);
    }
    for (uint32_t field = 0; field < b_fields; ++field)
      b[field] = PerColumn(first_columns[field * field_pitch]);
    formula(GridLanes(grid_.temporaries, tile.rows), values, a_.shape().View(a), b_.shape().View(b));
  }

  const ShapeLoader<ShapeA> a_;
  const ShapeLoader<ShapeB> b_;
  const GridScratch grid_;
  uint32_t near_count_ = PairCull::kTooMany;
  uint32_t near_done_ = 0;
  bool hides_shapes_ = false;
};

// The engine for the shapes of a formula.
template <class Formula>
using PairsFor = ShapePairs<typename Formula::ShapeA, typename Formula::ShapeB>;

}  // namespace cannery
