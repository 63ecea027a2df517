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
    v.Fill(zero, 0.0f);
    v.Adds(values, values, 1.0f);
    v.Select(values, grads_.no_grad, zero, values);
  }

  __aicore__ inline void Add(const PairHits& hits) const {
    if (hits.count == 0) return;
    const auto lanes = static_cast<int32_t>(RoundUp(hits.count, kRepeatLanes));
    const Tile<float>& lane = hits.values;
    const Tile<uint32_t> offsets = As<uint32_t>(hits.values);
    ordered::Adds(lane, hits.values, -1.0f, lanes);
    ordered::Muls(lane, lane, ToFloat(sizeof(float)), lanes);
    ordered::Cast(As<int32_t>(offsets), lane, AscendC::RoundMode::CAST_RINT, lanes);

    const HitSumScratch scratch(hits.spare, block_.grads);
    for (uint32_t first = 0; first < hits.count; first += kHitChunk) {
      const uint32_t count = Min(kHitChunk, hits.count - first);
      Spread(scratch, offsets[first], count);
      WaitFor<AscendC::HardEvent::S_MTE2>();  // for the scalar unit to read the previous chunk's grad_out
      for (uint32_t hit = 0; hit < count; ++hit) {
        const uint32_t place = hits.places.GetValue(first + hit);
        block_.grad_out.FetchOne(scratch.grad_out[hit * kBlockLanes], corner_, place / kPlacesPerRow,
                                 place % kPlacesPerRow);
      }
      WaitFor<AscendC::HardEvent::MTE2_S>();  // for this chunk's grad_out to arrive
      for (uint32_t hit = 0; hit < count; ++hit) {
        const float weight = scratch.grad_out.GetValue(hit * kBlockLanes);
        if (weight == 0.0f) continue;  // The derivatives may be NaN, and must not count then.
        const uint32_t place = hits.places.GetValue(first + hit);
        AddOne(block_.of_a, place / kPlacesPerRow, scratch.a_blocks.all[hit * kBlockLanes], weight);
        AddOne(block_.of_b, place % kPlacesPerRow, scratch.b_blocks.all[hit * kBlockLanes], weight);
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read the hits, before the arena is used
                                         // again
  }

 private:
  // Fills a block with each derivative of each hit.
  __aicore__ inline void Spread(const HitSumScratch& scratch, const Tile<uint32_t>& offsets,
                                uint32_t count) const {
    for (uint32_t grad = 0; grad < block_.grads; ++grad) {
      ordered::Gather(scratch.a_packed[grad], grads_.of_a[grad], offsets, 0, count);
      ordered::Gather(scratch.b_packed[grad], grads_.of_b[grad], offsets, 0, count);
    }
    for (uint32_t grad = 0; grad < block_.grads; ++grad) {
      SpreadToBlocks(scratch.a_blocks[grad], scratch.a_packed[grad], count);
      SpreadToBlocks(scratch.b_blocks[grad], scratch.b_packed[grad], count);
    }
  }

  // One repeat adds all derivatives of a hit. Each has a block of the repeat, and in each block the mask
  // selects the lane of the box.
  __aicore__ inline void AddOne(const BlockSums& sums, uint32_t box, const Tile<float>& blocks,
                                float weight) const {
    constexpr uint64_t kFirstLanes = 0x0101010101010101;
    uint64_t mask[2] = {kFirstLanes >> (kRepeatLanes - block_.grads * kBlockLanes) << box % kBlockLanes, 0};
    ordered::Axpy(sums.Of(0, box - box % kBlockLanes), blocks, weight, mask, 1,
                  AscendC::UnaryRepeatParams(static_cast<uint16_t>(sums.grad_pitch / kBlockLanes),
                                             kHitBlocksPitch / kBlockLanes, 0, 0));
  }

  const GradientBlock& block_;
  PairGrads& grads_;
  const Tile<int32_t> ramp_;
  const uint64_t corner_;  // Where the block's first pair lies in grad_out.
};

}  // namespace cannery
