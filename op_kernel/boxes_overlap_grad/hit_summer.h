// Sums the derivatives of a culled block hit by hit, because the vector unit cannot scatter.
#pragma once

#include "gradient_block.h"

namespace cannery {

// Give it to ShapePairs::NextHits as the formula, and then give the hits to Add.
class HitSummer {
 public:
  __aicore__ inline HitSummer(const GradientBlock& block, PairGrads& grads, const Tile<int32_t>& ramp)
      : block_(block),
        grads_(grads),
        ramp_(ramp),
        corner_(
            block.grad_out.Offset(block.walk.batch(), block.walk.rows().first, block.walk.columns().first)) {}

  // Computes the derivatives as if grad_out were 1, so that only hits need to read it from GM. A pair's value
  // is its lane plus 1, or 0 if it has no gradient.
  __aicore__ inline void operator()(TileLanes v, const Tile<float>& values, const Box<Tile<float>>& a,
                                    const Box<Tile<float>>& b) const {
    const Tile<float> one = v.Even();
    v.Fill(one, 1.0f);
    grads_.Compute(v, a, b, one, block_.formula);
    const Tile<float>& zero = one;
    ordered::Cast(values, ramp_, kIntegerToFloat, v.count());
    v.Also().Fill(zero, 0.0f);
    v.Adds(values, values, 1.0f);
    v.Select(values, grads_.no_grad, zero, values);
  }

  __aicore__ inline void Add(const PairHits& hits) const {
    if (hits.count == 0) return;
    const HitSumScratch scratch(hits.spare, block_.grads);
    const auto lanes = static_cast<int32_t>(RoundUp(hits.count, kRepeatLanes));
    const Tile<float>& lane = hits.values;
    const Tile<uint32_t> offsets = As<uint32_t>(hits.values);
    ordered::Adds(lane, hits.values, -1.0f, lanes);
    AscendC::Muls(scratch.fetched_offsets, ramp_, static_cast<int32_t>(kBlockBytes), kHitChunk);
    ordered::Muls(lane, lane, ToFloat(sizeof(float)), lanes);
    ordered::Cast(As<int32_t>(offsets), lane, AscendC::RoundMode::CAST_RINT, lanes);

    // Each chunk's grad_out is fetched while the chunk before it is added.
    Chunk chunks[2];
    Fetch(scratch, chunks[0], hits, 0);
    for (uint32_t first = 0, now = 0; first < hits.count; first += kHitChunk, now = 1 - now) {
      Weigh(scratch, offsets[first], chunks[now].count);
      if (first + kHitChunk < hits.count) Fetch(scratch, chunks[1 - now], hits, first + kHitChunk);
      AddChunk(scratch, chunks[now]);
    }
  }

 private:
  struct Chunk {
    uint32_t count;
    uint32_t places[kHitChunk];
  };

  __aicore__ inline void Fetch(const HitSumScratch& scratch, Chunk& chunk, const PairHits& hits,
                               uint32_t first) const {
    const uint32_t count = chunk.count = Min(kHitChunk, hits.count - first);
    const Tile<uint64_t> two_places = As<uint64_t>(hits.places[first]);  // Reading UB is slow.
    for (uint32_t hit = 0; hit + 1 < count; hit += 2) {
      const uint64_t both = two_places.GetValue(hit / 2);
      chunk.places[hit] = static_cast<uint32_t>(both);
      chunk.places[hit + 1] = static_cast<uint32_t>(both >> 32);
    }
    if (count % 2 != 0) chunk.places[count - 1] = hits.places.GetValue(first + count - 1);
    block_.grad_out.FetchHits(scratch.fetched, corner_, chunk.places, count,
                              block_.walk.rows().count > block_.walk.columns().count);
  }

  // Fills a block with each derivative of each hit, times its grad_out.
  __aicore__ inline void Weigh(const HitSumScratch& scratch, const Tile<uint32_t>& offsets,
                               uint32_t count) const {
    const uint32_t grads = block_.grads;
    const Tile<float> packed = scratch.packed, blocks = scratch.blocks;
    WaitForVector();  // for the offsets
    for (uint32_t grad = 0; grad < grads; ++grad) {
      AscendC::Gather(packed[grad * kHitChunk], grads_.of_a[grad], offsets, 0, count);
      AscendC::Gather(packed[(grads + grad) * kHitChunk], grads_.of_b[grad], offsets, 0, count);
    }
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the chunk's grad_out to arrive
    AscendC::Gather(scratch.grad_out, scratch.fetched, As<uint32_t>(scratch.fetched_offsets), 0, count);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for that gather, before the next chunk's grad_out arrives

    // Where grad_out is 0, the derivatives must not count even if they have overflowed.
    const auto repeats = static_cast<uint8_t>(2 * grads);
    const AscendC::BinaryRepeatParams same_first(1, 1, 1, kRepeatBlocks, 0, kRepeatBlocks);
    ordered::Mul(packed, scratch.grad_out, packed, kWholeRepeat, repeats, same_first);
    AscendC::CompareScalar(scratch.is_zero, scratch.grad_out, 0.0f, AscendC::CMPMODE::EQ, kHitChunk);
    ordered::Select(packed, scratch.is_zero, scratch.grad_out, packed, AscendC::SELMODE::VSEL_CMPMASK_SPR,
                    kWholeRepeat, repeats, same_first);
    WaitForVector();  // for the products
    for (uint32_t grad = 0; grad < repeats; ++grad) {
      AlsoSpreadToBlocks(blocks[grad * kHitBlocksPitch], packed[grad * kHitChunk], count);
    }
  }

  // One repeat adds all derivatives of a hit to one box. Each has a block of the repeat, and in each block
  // the mask selects the lane of the box.
  __aicore__ inline void AddChunk(const HitSumScratch& scratch, const Chunk& chunk) const {
    const uint64_t first_lanes = 0x0101010101010101 >> (kRepeatLanes - block_.grads * kBlockLanes);
    const auto sums_stride = static_cast<uint8_t>(block_.of_a.grad_pitch / kBlockLanes);
    const AscendC::BinaryRepeatParams each_grad(sums_stride, sums_stride, kHitBlocksPitch / kBlockLanes, 0, 0,
                                                0);
    const Tile<float> a_sums = block_.of_a.first, a_blocks = scratch.blocks;
    const Tile<float> b_sums = block_.of_b.first, b_blocks = scratch.blocks[block_.grads * kHitBlocksPitch];
    for (uint32_t hit = 0, count = chunk.count; hit < count; ++hit) {
      const uint32_t place = chunk.places[hit], row = place / kPlacesPerRow, column = place % kPlacesPerRow;
      const Tile<float> of_row = a_sums[RoundDown(row, kBlockLanes)];
      const Tile<float> of_column = b_sums[RoundDown(column, kBlockLanes)];
      uint64_t row_mask[2] = {first_lanes << row % kBlockLanes, 0};
      uint64_t column_mask[2] = {first_lanes << column % kBlockLanes, 0};
      WaitForVector();  // for the previous hit, which may have the same box
      AscendC::Add(of_row, of_row, a_blocks[hit * kBlockLanes], row_mask, 1, each_grad);
      AscendC::Add(of_column, of_column, b_blocks[hit * kBlockLanes], column_mask, 1, each_grad);
    }
  }

  const GradientBlock& block_;
  PairGrads& grads_;
  const Tile<int32_t> ramp_;
  const uint64_t corner_;  // Where the block's first pair lies in grad_out.
};

}  // namespace cannery
