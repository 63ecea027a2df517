// Takes a core's region band by band, and puts its pairs into the core's slab in order.
#pragma once

#include "band.h"
#include "chunk_tree.h"
#include "slabs.h"

namespace cannery {

template <class Formula>
class PairFinder {
  using Pairs = PairsFor<Formula>;

 public:
  __aicore__ inline PairFinder(AscendC::TPipe& pipe, const OverlappingPairsTiling& tiling,
                               const Formula& formula, GM_ADDR a, GM_ADDR b, GM_ADDR workspace)
      : tiling_(tiling),
        formula_(formula),
        a_(GlobalAt<float>(a)),
        b_(GlobalAt<float>(b)),
        pairs_(pipe, tiling.pairs, formula.a_shape(), formula.b_shape()),
        own_(Arena(pipe, tiling.pairs.own_floats), tiling, tiling.pairs),
        barrier_(workspace, own_.barrier_flags),
        band_(own_.band, tiling.threshold),
        tree_(pairs_, tiling, own_, GlobalAt<float>(workspace)[tiling.first_entry()]) {}

  __aicore__ inline const Pairs& pairs() const { return pairs_; }
  __aicore__ inline const CoreBarrier& barrier() const { return barrier_; }

  __aicore__ inline void BuildTree() {
    tree_.StoreChunks(b_);
    barrier_.Wait();  // for every chunk's entry to reach the workspace
    tree_.ReadPages();
  }

  // A band whose pairs do not fit UB starts again with fewer rows. The next one has as many rows as would
  // fill three quarters of the room at the same density.
  __aicore__ inline void Run(Slabs& slabs) {
    if (tiling_.columns == 0) return;
    const uint32_t across = CeilDiv(tiling_.columns, tiling_.core_columns);
    const uint32_t core = AscendC::GetBlockIdx();
    const uint32_t first_row = core / across * tiling_.core_rows;
    const uint32_t end_row = Min(first_row + tiling_.core_rows, tiling_.rows);
    const uint32_t first_column = core % across * tiling_.core_columns;
    const uint32_t end_column = Min(first_column + tiling_.core_columns, tiling_.columns);
    for (uint32_t row = first_row, rows = tiling_.band_rows; row < end_row;) {
      rows = Min(rows, end_row - row);
      if (RunBand(slabs, {row, rows, first_column, end_column - first_column, 0})) {
        row += rows;
        rows = Min(Max(rows * (tiling_.band_capacity / 4 * 3) / (band_.lanes_used() + 1), 1u),
                   tiling_.band_rows);
      } else {
        rows = CeilDiv(rows, 4u);
      }
    }
  }

 private:
  // Returns false, and stores nothing, if the pairs do not fit. A single row needs no sorting, so it is
  // stored whenever its next block might not fit.
  __aicore__ inline bool RunBand(Slabs& slabs, const PairTile& band) {
    const uint32_t end = band.first_column + band.columns;
    if (tiling_.skips_chunks) tree_.Start(a_, band.first_row, band.rows);
    band_.Clear(slabs.IsFull());
    for (PairTile block = {band.first_row, band.rows, band.first_column, 0, 0};;) {
      const bool more = NextBlock(block, end);
      const bool may_fill = band_.lanes_used() + block.columns + kBankLanes > tiling_.band_capacity;
      if (!more || (band.rows == 1 && may_fill)) Store(slabs, band);
      if (!more) return true;
      if (band.rows == 1 && may_fill) band_.Clear(slabs.IsFull());
      if (!RunBlock(block)) return false;
    }
  }

  // Moves on to the next columns before `end` that may hold a pair, or returns false.
  __aicore__ inline bool NextBlock(PairTile& block, uint32_t end) {
    uint32_t first = block.first_column + block.columns;
    uint32_t last = first + tiling_.block_columns;
    if (tiling_.skips_chunks && first < end) {
      first = tree_.NextNear(first / kChunkShapes, CeilDiv(end, kChunkShapes)) * kChunkShapes;
      last = first + kChunkShapes;
      while (last < first + tiling_.block_columns && tree_.IsNear(last / kChunkShapes)) last += kChunkShapes;
    }
    if (first >= end) return false;
    block.first_column = first;
    block.columns = Min(last, end) - first;
    return true;
  }

  // After several dense blocks in a row, only every fourth block tries to cull.
  __aicore__ inline bool TryToCull() {
    constexpr uint32_t kRetryEvery = 4;
    if (dense_blocks_ < kRetryEvery || dense_blocks_ % kRetryEvery == 0) {
      if (pairs_.CullFinite()) {
        dense_blocks_ = 0;
        return true;
      }
    }
    ++dense_blocks_;
    return false;
  }

  __aicore__ inline bool RunBlock(const PairTile& block) {
    const uint32_t list_lanes = tiling_.pairs.list_lanes;
    pairs_.Load(a_, block.first_row, b_, block.first_column, {1, block.rows, block.columns, true});
    if (TryToCull()) {
      const PairTile places = {block.first_row, block.rows, block.first_column, block.columns, kPlacesPerRow};
      for (PairHits hits; pairs_.NextHits(hits, formula_);) {
        if (!band_.Add({hits.values, hits.places, hits.count, 0, places},
                       PickScratch(hits.spare, list_lanes))) {
          return false;
        }
      }
      return true;
    }
    const PickScratch scratch(pairs_.spare(), kBlockShapes);
    for (PairTile tile; pairs_.NextTile(tile);) {
      pairs_.Evaluate(own_.values, tile, formula_);
      PairTile placed = tile;
      placed.first_row += block.first_row;
      placed.first_column += block.first_column;
      const uint32_t lanes = tile.rows * tile.pitch;
      for (uint32_t lane = 0; lane < lanes; lane += kBlockShapes) {
        const uint32_t count = Min(lanes - lane, kBlockShapes);
        if (!band_.Add({own_.values[lane], pairs_.ramp(), count, lane, placed}, scratch)) return false;
      }
    }
    return true;
  }

  __aicore__ inline void Store(Slabs& slabs, const PairTile& band) const {
    if (band_.count() == 0) return;
    if (!slabs.HasRoomFor(band_.count())) return slabs.Skip(band_.count());
    const BandSortScratch scratch(pairs_.spare(), tiling_.band_capacity);
    band_.Sort(scratch, pairs_.ramp(), band);
    slabs.Store(scratch.sorted, band_.count());
  }

  const OverlappingPairsTiling& tiling_;
  const Formula formula_;
  const AscendC::GlobalTensor<float> a_;
  const AscendC::GlobalTensor<float> b_;
  Pairs pairs_;
  const FinderScratch own_;
  const CoreBarrier barrier_;
  Band band_;
  ChunkTree<Pairs> tree_;
  uint32_t dense_blocks_ = 0;
};

}  // namespace cannery
