// Stores a formula's result for every pair, as a matrix or for aligned pairs.
#pragma once

#include "aligned_pairs.h"
#include "block_walk.h"
#include "matrix_scratch.h"
#include "shape_pairs.h"

namespace cannery {

using ResultQueue = AscendC::TQue<AscendC::TPosition::VECOUT, kResultTiles>;

struct MatrixTensors {
  AscendC::GlobalTensor<float> a, b, out;
};

// A culled block is stored as zeros, and then each hit is stored over them. Any other is stored tile by tile.
template <class Formula>
class PairMatrix {
  using Result = AscendC::GlobalTensor<float>;

 public:
  __aicore__ inline PairMatrix(AscendC::TPipe& pipe, const MatrixTensors& tensors, const PairsTiling& tiling,
                               const BlockCuts& cuts, const Formula& formula)
      : tensors_(tensors),
        formula_(formula),
        cuts_(cuts),
        out_pitch_(cuts.columns.length),
        tile_lanes_(tiling.tile_lanes()),
        pairs_(pipe, tiling, formula.a_shape(), formula.b_shape()),
        was_sparse_(formula.IsZeroApart()) {
    pipe.InitBuffer(results_, kResultTiles, tile_lanes_ * sizeof(float));
  }

  __aicore__ inline void Run() {
    for (BlockWalk walk(cuts_); walk.Next();) RunBlock(walk);
  }

 private:
  __aicore__ inline void RunBlock(const BlockWalk& walk) {
    const PairBlock block{walk.batches(), walk.rows().count, walk.columns().count,
                          walk.columns().count == out_pitch_};
    const Result out = tensors_.out[walk.a_first() * out_pitch_ + walk.columns().first];

    // Storing the zeros takes as long as finding the hits. So after a sparse block it starts at once, on the
    // guess that this one is sparse too.
    const bool zeroed_early = was_sparse_ && block.batches == 1;
    const Tile<float> zeros = zeroed_early ? MakeZeros() : Tile<float>();
    pairs_.Load(tensors_.a, walk.a_first(), tensors_.b, walk.b_first(), block);
    if (zeroed_early) StoreZeros(out, block, zeros);
    was_sparse_ = formula_.IsZeroApart() && pairs_.Cull();
    if (was_sparse_ && !zeroed_early) StoreZeros(out, block, MakeZeros());
    if (zeroed_early || was_sparse_) {
      AscendC::PipeBarrier<PIPE_MTE3>();  // for the zeros to reach GM, before results overwrite them
    }

    if (was_sparse_) {
      for (PairHits hits; pairs_.NextHits(hits, formula_);) StoreHits(out, hits);
    } else {
      for (PairTile tile; pairs_.NextTile(tile);) StoreTile(out, tile);
    }
  }

  __aicore__ inline void StoreRows(const Result& out, const Tile<float>& values, uint32_t rows,
                                   uint32_t columns, uint32_t pitch) const {
    if (pitch == out_pitch_ && pitch == columns) return CopyOut(out, values, rows * columns);
    CopyRowsOut(out, values, Rows{rows, columns, out_pitch_, pitch});
  }

  __aicore__ inline Tile<float> MakeZeros() {
    Tile<float> zeros = results_.AllocTensor<float>();
    ordered::Duplicate(zeros, 0.0f, static_cast<int32_t>(tile_lanes_));
    results_.EnQue(zeros);
    return results_.DeQue<float>();
  }

  __aicore__ inline void StoreZeros(const Result& out, const PairBlock& block, Tile<float> zeros) {
    const uint32_t pitch = block.packed ? block.columns : RoundUp(block.columns, kBlockLanes);
    const uint32_t step = tile_lanes_ / pitch;
    for (uint32_t row = 0; row < block.rows; row += step) {
      StoreRows(out[row * out_pitch_], zeros, Min(step, block.rows - row), block.columns, pitch);
    }
    results_.FreeTensor(zeros);
  }

  __aicore__ inline void StoreHits(const Result& out, const PairHits& hits) const {
    if (hits.count == 0) return;
    const Tile<float> blocks = TakeHitBlocks(hits.spare, pairs_.tiling());
    SpreadToBlocks(blocks, hits.values, hits.count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to fill the blocks
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit);
      CopyOut(out[place / kPlacesPerRow * out_pitch_ + place % kPlacesPerRow], blocks[hit * kBlockLanes], 1);
    }
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the blocks to be stored, before the arena is used again
  }

  __aicore__ inline void StoreTile(const Result& out, const PairTile& tile) {
    Tile<float> values = results_.AllocTensor<float>();
    pairs_.Evaluate(values, tile, formula_);
    results_.EnQue(values);
    values = results_.DeQue<float>();
    StoreRows(out[tile.first_row * out_pitch_ + tile.first_column], values, tile.rows, tile.columns,
              tile.pitch);
    results_.FreeTensor(values);
  }

  const MatrixTensors& tensors_;
  const Formula formula_;
  const BlockCuts cuts_;
  const uint64_t out_pitch_;
  const uint32_t tile_lanes_;
  PairsFor<Formula> pairs_;
  ResultQueue results_;
  bool was_sparse_;
};

template <class Formula>
__aicore__ inline void StoreAligned(AscendC::TPipe& pipe, const MatrixTensors& tensors,
                                    const AlignedTiling& tiling, const Formula& formula) {
  AlignedPairs<typename Formula::ShapeA> pairs(pipe, tiling, formula.a_shape(), tensors.a, tensors.b);
  ResultQueue results;
  pipe.InitBuffer(results, kResultTiles, tiling.tile_lanes * sizeof(float));
  while (pairs.Next()) {
    Tile<float> values = results.AllocTensor<float>();
    formula(pairs.Lanes(), values, pairs.a(), pairs.b());
    results.EnQue(values);
    values = results.DeQue<float>();
    CopyOut(tensors.out[pairs.first()], values, pairs.count());
    results.FreeTensor(values);
  }
}

}  // namespace cannery
