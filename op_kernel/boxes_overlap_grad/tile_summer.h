// Sums the derivatives of a dense block tile by tile, along its rows and along its columns.
#pragma once

#include "gradient_block.h"

namespace cannery {

// Give it to ShapePairs::Evaluate as the formula. The tile may have at most kRepeatLanes columns.
class TileSummer {
 public:
  __aicore__ inline TileSummer(const GradientBlock& block, const PairTile& tile)
      : block_(block), tile_(tile) {}

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, const Tile<float>& /*values*/, const Box<Field>& a,
                                    const Box<Field>& b) const {
    const Tile<float> grad_out = v.Even();
    FetchGradOut(grad_out);
    PairGrads grads;
    grads.Compute(v, a, b, grad_out, block_.formula);
    SumColumns(grads.of_b);
    SumRows(v, grads.of_a);
  }

 private:
  // The tile's rows that belong to one batch of the block.
  struct BatchRows {
    uint32_t batch;
    uint32_t first;  // Counted within the batch.
    uint32_t count;
  };

  __aicore__ inline BatchRows BatchFrom(uint32_t tile_row) const {
    const uint32_t row = tile_.first_row + tile_row, rows = block_.walk.rows().count;
    return {row / rows, row % rows, Min(rows - row % rows, tile_.rows - tile_row)};
  }

  __aicore__ inline void FetchGradOut(const Tile<float>& grad_out) const {
    const BlockWalk& walk = block_.walk;
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for earlier work to leave the tile
    for (uint32_t row = 0; row < tile_.rows;) {
      const BatchRows rows = BatchFrom(row);
      const uint64_t corner =
          block_.grad_out.Offset(walk.batch() + rows.batch, walk.rows().first + rows.first,
                                 walk.columns().first + tile_.first_column);
      block_.grad_out.FetchRows(grad_out[row * tile_.pitch], corner, rows.count, tile_.columns, tile_.pitch);
      row += rows.count;
    }
  }

  __aicore__ inline void SumColumns(const Tile<float>* grads) const {
    // With a repeat stride of 0, Add may read its own destination as the second source.
    const AscendC::BinaryRepeatParams fold(1, 1, 1, 0, static_cast<uint8_t>(tile_.pitch / kBlockLanes), 0);
    for (uint32_t row = 0; row < tile_.rows;) {
      const BatchRows rows = BatchFrom(row);
      for (uint32_t grad = 0; grad < block_.grads; ++grad) {
        const Tile<float> sums =
            block_.of_b.Of(grad, rows.batch * block_.of_b.batch_pitch + tile_.first_column);
        ordered::Add(sums, grads[grad][row * tile_.pitch], sums, uint64_t{tile_.columns},
                     static_cast<uint8_t>(rows.count), fold);
      }
      row += rows.count;
    }
  }

  // Two BlockReduceSums turn a row into a block and then into one value, far faster than WholeReduceSum. The
  // final Add must start on a block, so the tile is extended upwards to that point with rows of zeros.
  __aicore__ inline void SumRows(TileLanes v, const Tile<float>* grads) const {
    const uint32_t skipped = tile_.first_row % kBlockLanes, rows = RoundUp(skipped + tile_.rows, kBlockLanes);
    const uint32_t grad_count = block_.grads;
    // Of the even temporaries, only the one for grad_out is still in use.
    const Tile<float> blocks = v.Even(kPairGradTiles.even - 1), totals = v.Odd(2);
    ordered::Duplicate(blocks, 0.0f, static_cast<int32_t>(grad_count * rows * kBlockLanes));
    for (uint32_t grad = 0; grad < grad_count; ++grad) {
      ordered::BlockReduceSum(blocks[(grad * rows + skipped) * kBlockLanes], grads[grad],
                              static_cast<int32_t>(tile_.rows), static_cast<int32_t>(tile_.columns), 1, 1,
                              static_cast<int32_t>(tile_.pitch / kBlockLanes));
    }
    ordered::BlockReduceSum(totals, blocks, static_cast<int32_t>(grad_count * rows / kBlockLanes),
                            static_cast<int32_t>(kRepeatLanes), 1, 1, static_cast<int32_t>(kRepeatBlocks));
    for (uint32_t grad = 0; grad < grad_count; ++grad) {
      const Tile<float> sums = block_.of_a.Of(grad, tile_.first_row - skipped);
      ordered::Add(sums, sums, totals[grad * rows], static_cast<int32_t>(rows));
    }
  }

  const GradientBlock& block_;
  const PairTile& tile_;
};

}  // namespace cannery
