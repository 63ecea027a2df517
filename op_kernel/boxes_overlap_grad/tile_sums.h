// Adds the derivatives of a tile of pairs to the sums of its rows and of its columns.
#pragma once

#include "gradient_block.h"

namespace cannery {

// The tile has at most kRepeatLanes columns.
class TileSums {
 public:
  __aicore__ inline TileSums(const GradientBlock& block, const PairTile& tile) : block_(block), tile_(tile) {}

  // Starts to fetch the tile's grad_out.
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

  // Two BlockReduceSums turn a row into a block and then into one value, far faster than WholeReduceSum. The
  // final Add must start on a block, so the tile is extended upwards to that point with rows of zeros.
  // `blocks` has a block for each derivative of each of those rows, and `totals` a lane.
  __aicore__ inline void AddRows(const Tile<float>* grads, const Tile<float>& blocks,
                                 const Tile<float>& totals) const {
    const uint32_t skipped = tile_.first_row % kBlockLanes, rows = RoundUp(skipped + tile_.rows, kBlockLanes);
    const uint32_t grad_count = block_.grads;
    ordered::Duplicate(blocks, 0.0f, static_cast<int32_t>(grad_count * rows * kBlockLanes));
    WaitForVector();  // for the zeros
    for (uint32_t grad = 0; grad < grad_count; ++grad) {
      AscendC::BlockReduceSum(blocks[(grad * rows + skipped) * kBlockLanes], grads[grad],
                              static_cast<int32_t>(tile_.rows), static_cast<int32_t>(tile_.columns), 1, 1,
                              static_cast<int32_t>(tile_.pitch / kBlockLanes));
    }
    ordered::BlockReduceSum(totals, blocks, static_cast<int32_t>(grad_count * rows / kBlockLanes),
                            static_cast<int32_t>(kRepeatLanes), 1, 1, static_cast<int32_t>(kRepeatBlocks));
    WaitForVector();  // for the totals
    for (uint32_t grad = 0; grad < grad_count; ++grad) {
      const Tile<float> sums = block_.of_a.Of(grad, tile_.first_row - skipped);
      AscendC::Add(sums, sums, totals[grad * rows], static_cast<int32_t>(rows));
    }
  }

  // May overwrite `grads`.
  __aicore__ inline void AddColumns(const Tile<float>* grads) const {
    // With a repeat stride of 0, Add may read its own destination as the second source.
    const AscendC::BinaryRepeatParams fold(1, 1, 1, 0, static_cast<uint8_t>(tile_.pitch / kBlockLanes), 0);
    WaitForVector();  // for the derivatives
    for (uint32_t row = 0; row < tile_.rows;) {
      const BatchRows rows = BatchFrom(row);
      const uint32_t left = FoldRows(grads, row, rows.count);
      for (uint32_t grad = 0; grad < block_.grads; ++grad) {
        const Tile<float> sums =
            block_.of_b.Of(grad, rows.batch * block_.of_b.batch_pitch + tile_.first_column);
        AscendC::Add(sums, grads[grad][row * tile_.pitch], sums, uint64_t{tile_.columns},
                     static_cast<uint8_t>(left), fold);
      }
      row += rows.count;
    }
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
    const uint32_t batch = row < rows ? 0 : row / rows, first = row - batch * rows;
    return {batch, first, Min(rows - first, tile_.rows - tile_row)};
  }

  // On ascend950, our spec promises that no repeat reads an earlier one's result. So there the rows are first
  // added up by halves. Returns how many are left.
  __aicore__ inline uint32_t FoldRows(const Tile<float>* grads, uint32_t first, uint32_t rows) const {
    for (; __NPU_ARCH__ == 3510 && rows > 1; rows -= rows / 2) {
      for (uint32_t grad = 0; grad < block_.grads; ++grad) {
        const Tile<float> upper = grads[grad][first * tile_.pitch];
        AscendC::Add(upper, upper, upper[(rows - rows / 2) * tile_.pitch],
                     static_cast<int32_t>(rows / 2 * tile_.pitch));
      }
      WaitForVector();  // for this round of sums
    }
    return rows;
  }

  const GradientBlock& block_;
  const PairTile& tile_;
};

}  // namespace cannery
