#include "boxes/aligned_pairs.h"
#include "boxes/block_walk.h"
#include "boxes/box_pairs.h"
#include "boxes_overlap_tiling.h"

namespace cannery {

using AscendC::GlobalTensor;
using AscendC::HardEvent;
using ResultQueue = AscendC::TQue<AscendC::TPosition::VECOUT, kResultTiles>;

struct OverlapTensors {
  GlobalTensor<float> a, b, out;
};

class PairwiseOverlap {
 public:
  __aicore__ inline PairwiseOverlap(AscendC::TPipe& pipe, const OverlapTensors& tensors,
                                    const BoxesOverlapTiling& tiling)
      : tensors_(tensors), sizes_(tiling.blocks), pitch_(sizes_.columns.length), pairs_(pipe, tiling.pairs) {
    pipe.InitBuffer(results_, kResultTiles, pairs_.tile_lanes() * sizeof(float));
  }

  __aicore__ inline void Run() {
    for (BlockWalk walk(sizes_); walk.Next();) RunBlock(walk);
  }

 private:
  __aicore__ inline void RunBlock(const BlockWalk& walk) {
    const PairBlock block{walk.batches(), walk.rows().count, walk.columns().count,
                          walk.columns().count == pitch_};
    const GlobalTensor<float> out = tensors_.out[walk.a_first() * pitch_ + walk.columns().first];

    // Storing the zeros takes as long as finding the hits, so it starts on the guess that there will be few.
    const bool zeroed = was_sparse_ && block.batches == 1;
    const Tile<float> zeros = zeroed ? MakeZeros() : Tile<float>();
    pairs_.Load(tensors_.a, walk.a_first(), tensors_.b, walk.b_first(), block);
    if (zeroed) StoreZeros(out, block, zeros);
    was_sparse_ = pairs_.Cull();
    if (was_sparse_ && !zeroed) StoreZeros(out, block, MakeZeros());
    if (zeroed || was_sparse_) AscendC::PipeBarrier<PIPE_MTE3>();  // for the zeros, which results overwrite

    if (was_sparse_) {
      for (PairHits hits; pairs_.NextHits(hits);) StoreHits(out, hits);
    } else {
      for (PairTile tile; pairs_.NextTile(tile);) StoreTile(out, tile);
    }
  }

  __aicore__ inline void StoreRows(const GlobalTensor<float>& out, const Tile<float>& values, uint32_t rows,
                                   uint32_t columns, uint32_t pitch) const {
    if (pitch == pitch_ && pitch == columns) return CopyOut(out, values, rows * columns);
    CopyRowsOut(out, values, Rows{rows, columns, pitch_, pitch});
  }

  __aicore__ inline Tile<float> MakeZeros() {
    Tile<float> zeros = results_.AllocTensor<float>();
    AscendC::Duplicate(zeros, 0.0f, static_cast<int32_t>(pairs_.tile_lanes()));
    results_.EnQue(zeros);
    return results_.DeQue<float>();
  }

  __aicore__ inline void StoreZeros(const GlobalTensor<float>& out, const PairBlock& block,
                                    Tile<float> zeros) {
    const uint32_t pitch = block.packed ? block.columns : RoundUp(block.columns, kBlockLanes);
    const uint32_t step = pairs_.tile_lanes() / pitch;
    for (uint32_t row = 0; row < block.rows; row += step) {
      StoreRows(out[row * pitch_], zeros, Min(step, block.rows - row), block.columns, pitch);
    }
    results_.FreeTensor(zeros);
  }

  __aicore__ inline void StoreHits(const GlobalTensor<float>& out, PairHits hits) const {
    if (hits.count == 0) return;
    const Tile<float> blocks = hits.spare.Take(RoundUp(hits.count, kBlockLanes) * kBlockLanes);
    SpreadToBlocks(blocks, hits.values, hits.count);  // A copy starts on a block.
    WaitFor<HardEvent::V_MTE3>();                     // for the blocks
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit);
      CopyOut(out[place / kPlacesPerRow * pitch_ + place % kPlacesPerRow], blocks[hit * kBlockLanes], 1);
    }
    WaitFor<HardEvent::MTE3_V>();  // for the blocks to be stored, before the arena is used again
  }

  __aicore__ inline void StoreTile(const GlobalTensor<float>& out, const PairTile& tile) {
    Tile<float> values = results_.AllocTensor<float>();
    pairs_.Evaluate(values, tile);
    results_.EnQue(values);
    values = results_.DeQue<float>();
    StoreRows(out[tile.first_row * pitch_ + tile.first_column], values, tile.rows, tile.columns, tile.pitch);
    results_.FreeTensor(values);
  }

  const OverlapTensors& tensors_;
  const BoxBlocks sizes_;
  const uint64_t pitch_;  // Of the result, in GM.
  BoxPairs pairs_;
  ResultQueue results_;
  bool was_sparse_ = true;
};

__aicore__ inline void AlignedOverlap(AscendC::TPipe& pipe, const OverlapTensors& tensors,
                                      const AlignedPairsTiling& tiling) {
  AlignedPairs pairs(pipe, tiling, tensors.a, tensors.b);
  ResultQueue results;
  pipe.InitBuffer(results, kResultTiles, tiling.tile_lanes * sizeof(float));
  while (pairs.Next()) {
    Tile<float> values = results.AllocTensor<float>();
    BoxOverlap(pairs.Lanes(kOverlapTiles), values, pairs.a(), pairs.b(), tiling.layout, tiling.measure);
    results.EnQue(values);
    values = results.DeQue<float>();
    CopyOut(tensors.out[pairs.first()], values, pairs.count());
    results.FreeTensor(values);
  }
}

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_boxes_overlap(GM_ADDR a, GM_ADDR b, GM_ADDR out,
                                                            GM_ADDR /*workspace*/, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::BoxesOverlapTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::OverlapTensors tensors{cannery::GlobalAt<float>(a), cannery::GlobalAt<float>(b),
                                        cannery::GlobalAt<float>(out)};
  if (TILING_KEY_IS(BOXES_OVERLAP_PAIRWISE)) {
    cannery::PairwiseOverlap(pipe, tensors, plan).Run();
  } else if (TILING_KEY_IS(BOXES_OVERLAP_ALIGNED)) {
    cannery::AlignedOverlap(pipe, tensors, plan.aligned);
  }
}
