// Sums the rates of a block in which most pairs are near: tile by tile, along rows and along columns.
#pragma once

#include "../boxes/box_pairs.h"
#include "incoming.h"
#include "partial_sums.h"

namespace cannery {

// What the two ways to sum a block work on.
struct GradientBlock {
  const BoxPairsTiling& tiling;
  const Incoming& incoming;
  const BlockWalk& walk;
  BlockSums of_a;
  BlockSums of_b;
};

// A formula for BoxPairs::Evaluate, on tiles of at most kRepeatLanes columns.
class TileSummer {
 public:
  __aicore__ inline TileSummer(const GradientBlock& block, const PairTile& tile)
      : block_(block), tile_(tile) {}

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, const Tile<float>& /*values*/, const Box<Field>& a,
                                    const Box<Field>& b) const {
    const Tile<float> incoming = v.Even();
    FetchIncoming(incoming);
    RateTiles rates;
    rates.Compute(v, a, b, incoming, block_.tiling.layout, block_.tiling.measure);
    SumColumns(rates.of_b);
    SumRows(v, rates.of_a);
  }

 private:
  // The tile's rows that belong to one batch of the block.
  struct BatchRows {
    uint32_t batch;
    uint32_t first;  // Within the batch.
    uint32_t count;
  };

  __aicore__ inline BatchRows BatchFrom(uint32_t tile_row) const {
    const uint32_t row = tile_.first_row + tile_row, rows = block_.walk.rows().count;
    return {row / rows, row % rows, Min(rows - row % rows, tile_.rows - tile_row)};
  }

  __aicore__ inline void FetchIncoming(const Tile<float>& incoming) const {
    const BlockWalk& walk = block_.walk;
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the tile's last user
    for (uint32_t row = 0; row < tile_.rows;) {
      const BatchRows rows = BatchFrom(row);
      const uint64_t corner = block_.incoming.At(walk.batch() + rows.batch, walk.rows().first + rows.first,
                                                 walk.columns().first + tile_.first_column);
      block_.incoming.FetchRows(incoming[row * tile_.pitch], corner, rows.count, tile_.columns, tile_.pitch);
      row += rows.count;
    }
  }

  __aicore__ inline void SumColumns(const Tile<float>* rates) const {
    // With a repeat stride of 0, Add may read its own destination as the second source.
    const AscendC::BinaryRepeatParams fold(1, 1, 1, 0, static_cast<uint8_t>(tile_.pitch / kBlockLanes), 0);
    for (uint32_t row = 0; row < tile_.rows;) {
      const BatchRows rows = BatchFrom(row);
      for (uint32_t rate = 0; rate < RateCount(block_.tiling.layout); ++rate) {
        const Tile<float> sums =
            block_.of_b.Of(rate, rows.batch * block_.of_b.batch_pitch + tile_.first_column);
        AscendC::Add(sums, rates[rate][row * tile_.pitch], sums, uint64_t{tile_.columns},
                     static_cast<uint8_t>(rows.count), fold);
      }
      row += rows.count;
    }
  }

  // A row becomes one block and then one value; WholeReduceSum would take far longer. Add starts on a block,
  // so the sums before the tile's in that block get rows of zeros.
  __aicore__ inline void SumRows(TileLanes v, const Tile<float>* rates) const {
    const uint32_t skipped = tile_.first_row % kBlockLanes, rows = RoundUp(skipped + tile_.rows, kBlockLanes);
    const uint32_t rate_count = RateCount(block_.tiling.layout);
    constexpr int32_t kRepeatBlocks = kRepeatLanes / kBlockLanes;
    const Tile<float> blocks = v.Even(CeilDiv(rate_count * rows * kBlockLanes, v.capacity()));
    const Tile<float> totals = v.Odd(CeilDiv(rate_count * rows, v.capacity()));
    AscendC::Duplicate(blocks, 0.0f, static_cast<int32_t>(rate_count * rows * kBlockLanes));
    for (uint32_t rate = 0; rate < rate_count; ++rate) {
      AscendC::BlockReduceSum(blocks[(rate * rows + skipped) * kBlockLanes], rates[rate],
                              static_cast<int32_t>(tile_.rows), static_cast<int32_t>(tile_.columns), 1, 1,
                              static_cast<int32_t>(tile_.pitch / kBlockLanes));
    }
    AscendC::BlockReduceSum(totals, blocks, static_cast<int32_t>(rate_count * rows / kBlockLanes),
                            static_cast<int32_t>(kRepeatLanes), 1, 1, kRepeatBlocks);
    for (uint32_t rate = 0; rate < rate_count; ++rate) {
      const Tile<float> sums = block_.of_a.Of(rate, tile_.first_row - skipped);
      AscendC::Add(sums, sums, totals[rate * rows], static_cast<int32_t>(rows));
    }
  }

  const GradientBlock& block_;
  const PairTile& tile_;
};

}  // namespace cannery
