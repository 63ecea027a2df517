// Stores the part of a matrix that belongs to one block.
#pragma once

#include "../common/div_mod.h"
#include "../common/integers.h"
#include "block_pairs.h"
#include "grid_lanes.h"
#include "matrix_scratch.h"

namespace cannery {

// The block must come from a BlockWalk with kShortestStore.
class BlockWriter {
 public:
  // `corner` is the block's first result, and `out_pitch` the length of the matrix's rows.
  __aicore__ inline BlockWriter(const AscendC::GlobalTensor<float>& corner, uint64_t out_pitch,
                                const PairBlock& block)
      : out_(corner),
        out_pitch_(out_pitch),
        rows_(block.rows),
        columns_(block.columns),
        packed_(block.packed),
        fill_pitch_(block.packed ? block.columns : RoundUp(block.columns, kBlockLanes)) {}

  __aicore__ inline void StoreTile(const Tile<float>& values, const PairTile& tile) const {
    StoreRows(out_[tile.first_row * out_pitch_ + tile.first_column], values, tile.rows, tile.columns,
              tile.pitch);
  }

  // Stores `zeros`, a tile of `lanes`, all over the block.
  __aicore__ inline void StoreZeros(const Tile<float>& zeros, uint32_t lanes) const {
    // Whole rows are one stretch of GM. On ascend310p, the last block of a stretch overlaps the one before.
    const uint32_t length = packed_ ? rows_ * columns_ : columns_, whole = RoundDown(length, kShortestStore);
    if (packed_) {
      for (uint32_t first = 0; first < whole; first += lanes)
        CopyOut(out_[first], zeros, Min(lanes, whole - first));
    } else {
      FillRows(out_, rows_, whole, zeros, lanes);
    }
    if (whole == length) return;
    AscendC::PipeBarrier<PIPE_MTE3>();  // for the zeros that the last blocks overlap
    FillRows(out_[length - kShortestStore], packed_ ? 1 : rows_, kShortestStore, zeros, lanes);
  }

  // Stores NaN for every pair with a shape that CullFinite has hidden, and 0 for all others. Not on
  // ascend310p.
  __aicore__ inline void StoreNans(const BlockPairs& pairs) const {
    const NanRowsScratch scratch(NearList(pairs.spare()).rest);
    TileLanes v = scratch.temporaries;
    const Tile<float> marks = v.Even(), row = v.Even(), column = v.Odd();
    pairs.finite_columns().Mark(marks);
    ordered::Cast(column, pairs.ramp(), kIntegerToFloat, kBlockShapes);
    v.Also().Fill(scratch.nan_rows, __builtin_nanf(""));
    DivMod(v, row, column, fill_pitch_);
    v.Muls(column, column, ToFloat(sizeof(float)));
    ToInteger(As<int32_t>(column), column, kBlockShapes);
    ordered::Gather(scratch.finite_rows, marks, As<uint32_t>(column), 0, kBlockShapes);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to fill both kinds of row

    const FiniteShapes finite_rows = pairs.finite_rows();
    bool finite = finite_rows.Has(0);
    for (uint32_t first = 0, end; first < rows_; first = end, finite = !finite) {
      end = finite_rows.EndOfRun(first, finite);
      FillRows(out_[first * out_pitch_], end - first, columns_,
               finite ? scratch.finite_rows : scratch.nan_rows, kBlockShapes);
    }
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the rows to be stored, before the arena is used again
  }

  // Stores each hit over the 0 in its place. A run of neighbours shares one copy.
  __aicore__ inline void StoreHits(const PairHits& hits, const PairsTiling& tiling) const {
    if (hits.count == 0) return;
    const Tile<float> blocks = TakeHitBlocks(hits.spare, tiling);
    const Tile<int32_t> places = hits.places;
    const uint32_t count = hits.count;
#if __NPU_ARCH__ == 2002
    // This chip stores only whole blocks. So a hit is added to the zeros, in a block of zeros of its own.
    ordered::Duplicate(blocks, 0.0f, static_cast<int32_t>(count * kBlockLanes));
    WaitFor<AscendC::HardEvent::V_S>();  // for the zeros
    for (uint32_t hit = 0; hit < count; ++hit) {
      blocks.SetValue(hit * kBlockLanes + LaneInBlock(places.GetValue(hit)), hits.values.GetValue(hit));
    }
    WaitFor<AscendC::HardEvent::S_MTE3>();  // for the scalar unit to fill the blocks
    AscendC::SetAtomicAdd<float>();
    for (uint32_t hit = 0; hit < count; ++hit) {
      const uint32_t place = places.GetValue(hit);
      AscendC::DataCopy(out_[OffsetOf(place) - LaneInBlock(place)], blocks[hit * kBlockLanes], kBlockLanes);
    }
    AscendC::SetAtomicNone();
#else
    SpreadToBlocks(blocks, hits.values, count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to fill the blocks
    const AscendC::GlobalTensor<float> out = out_;
    const uint64_t out_pitch = out_pitch_;
    const HitStep step(rows_ > columns_, out_pitch, 1);
    uint32_t first = 0, first_place = places.GetValue(0), expected = first_place + step.places;
    for (uint32_t hit = 1; hit <= count; ++hit) {
      const uint32_t place = hit < count ? places.GetValue(hit) : UINT32_MAX;
      if (place != expected) {
        const AscendC::DataCopyExtParams run(static_cast<uint16_t>(hit - first), sizeof(float), 0, step.gap,
                                             0);
        AscendC::DataCopyPad(out[first_place / kPlacesPerRow * out_pitch + first_place % kPlacesPerRow],
                             blocks[first * kBlockLanes], run);
        first = hit;
        first_place = place;
      }
      expected = place + step.places;
    }
#endif
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the blocks to be stored, before the arena is used again
  }

 private:
  __aicore__ inline uint64_t OffsetOf(uint32_t place) const {
    return place / kPlacesPerRow * out_pitch_ + place % kPlacesPerRow;
  }

  // A hit starts its block of UB, unless that would then reach past this block of pairs.
  __aicore__ inline uint32_t LaneInBlock(uint32_t place) const {
    const uint64_t left = packed_ ? rows_ * columns_ - OffsetOf(place) : columns_ - place % kPlacesPerRow;
    return kBlockLanes - ChunkLength(kBlockLanes, left);
  }

  __aicore__ inline void StoreRows(const AscendC::GlobalTensor<float>& out, const Tile<float>& values,
                                   uint32_t rows, uint32_t columns, uint32_t pitch) const {
    if (pitch == out_pitch_ && pitch == columns) return CopyOut(out, values, rows * columns);
    CopyRowsOut(out, values, Rows{rows, columns, out_pitch_, pitch});
  }

  // Stores the same values into some rows. `values` repeats them through its `lanes`, every fill_pitch_.
  __aicore__ inline void FillRows(const AscendC::GlobalTensor<float>& out, uint32_t rows, uint32_t columns,
                                  const Tile<float>& values, uint32_t lanes) const {
    const uint32_t step = lanes / fill_pitch_;
    for (uint32_t row = 0; row < rows; row += step) {
      StoreRows(out[row * out_pitch_], values, Min(step, rows - row), columns, fill_pitch_);
    }
  }

  const AscendC::GlobalTensor<float> out_;
  const uint64_t out_pitch_;
  const uint32_t rows_;
  const uint32_t columns_;
  const bool packed_;
  const uint32_t fill_pitch_;
};

}  // namespace cannery
