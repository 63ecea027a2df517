// Stores a formula's result for every pair, as a matrix or for aligned pairs.
#pragma once

#include "aligned_pairs.h"
#include "block_walk.h"
#include "block_writer.h"
#include "shape_pairs.h"

namespace cannery {

using ResultQueue = AscendC::TQue<AscendC::TPosition::VECOUT, kResultTiles>;

struct MatrixTensors {
  AscendC::GlobalTensor<float> a, b, out;
};

// A culled block is stored as zeros, with NaN for the shapes that are not finite, and then each hit is stored
// over them. Any other block is stored tile by tile.
template <class Formula>
class PairMatrix {
 public:
  __aicore__ inline PairMatrix(AscendC::TPipe& pipe, const MatrixTensors& tensors, const PairsTiling& tiling,
                               const BlockCuts& cuts, const Formula& formula)
      : tensors_(tensors),
        formula_(formula),
        cuts_(cuts),
        result_lanes_(ResultLanes(tiling)),
        pairs_(pipe, tiling, formula.a_shape(), formula.b_shape()),
        expects_zeros_(formula.IsZeroApart()) {
    pipe.InitBuffer(results_, kResultTiles, result_lanes_ * sizeof(float));
  }

  __aicore__ inline void Run() {
    for (BlockWalk walk(cuts_, kShortestStore); walk.Next();) RunBlock(walk);
  }

 private:
  __aicore__ inline void RunBlock(const BlockWalk& walk) {
    const uint64_t out_pitch = cuts_.columns.length;
    const PairBlock block{walk.batches(), walk.rows().count, walk.columns().count,
                          walk.columns().count == out_pitch};
    const BlockWriter writer(tensors_.out[walk.a_first() * out_pitch + walk.columns().first], out_pitch,
                             block);
    const bool may_cull =
        formula_.IsZeroApart() && block.batches == 1 && block.rows * block.columns >= kShortestStore;

    // Storing the zeros takes as long as finding the hits. So after a block of zeros it starts at once, on
    // the guess that this one is the same.
    const bool zeroed_early = may_cull && expects_zeros_;
    const Tile<float> zeros = zeroed_early ? MakeZeros() : Tile<float>();
    pairs_.Load(tensors_.a, walk.a_first(), tensors_.b, walk.b_first(), block);
    if (zeroed_early) StoreZeros(writer, zeros);
    // ascend310p cannot store the short runs that NaN leaves.
    const bool culled = may_cull && (kShortestStore == 1 ? pairs_.CullFinite() : pairs_.Cull());
    expects_zeros_ = culled && !pairs_.hides_shapes();
    if (zeroed_early) AscendC::PipeBarrier<PIPE_MTE3>();  // for the zeros, before results overwrite them

    if (!culled) {
      for (PairTile tile; pairs_.NextTile(tile, kBlockShapes, kShortestStore);) StoreTile(writer, tile);
      return;
    }
    if (pairs_.hides_shapes()) {
      writer.StoreNans(pairs_);
    } else if (!zeroed_early) {
      StoreZeros(writer, MakeZeros());
    }
    AscendC::PipeBarrier<PIPE_MTE3>();  // for the zeros, before hits overwrite them
    for (PairHits hits; pairs_.NextHits(hits, formula_);) writer.StoreHits(hits, pairs_.tiling());
  }

  __aicore__ inline Tile<float> MakeZeros() {
    Tile<float> zeros = results_.AllocTensor<float>();
    ordered::Duplicate(zeros, 0.0f, static_cast<int32_t>(result_lanes_));
    results_.EnQue(zeros);
    return results_.DeQue<float>();
  }

  __aicore__ inline void StoreZeros(const BlockWriter& writer, Tile<float> zeros) {
    writer.StoreZeros(zeros, result_lanes_);
    results_.FreeTensor(zeros);
  }

  __aicore__ inline void StoreTile(const BlockWriter& writer, const PairTile& tile) {
    Tile<float> values = results_.AllocTensor<float>();
    pairs_.Evaluate(values, tile, formula_);
    results_.EnQue(values);
    values = results_.DeQue<float>();
    writer.StoreTile(values, tile);
    results_.FreeTensor(values);
  }

  const MatrixTensors& tensors_;
  const Formula formula_;
  const BlockCuts cuts_;
  const uint32_t result_lanes_;
  PairsFor<Formula> pairs_;
  ResultQueue results_;
  bool expects_zeros_;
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
