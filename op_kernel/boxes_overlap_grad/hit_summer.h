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
    const auto lanes = static_cast<int32_t>(RoundUp(hits.count, kRepeatLanes));
    const Tile<float>& lane = hits.values;
    const Tile<uint32_t> offsets = As<uint32_t>(hits.values);
    ordered::Adds(lane, hits.values, -1.0f, lanes);
    ordered::Muls(lane, lane, ToFloat(sizeof(float)), lanes);
    ordered::Cast(As<int32_t>(offsets), lane, AscendC::RoundMode::CAST_RINT, lanes);

    // Each chunk's grad_out is fetched while the chunk before it is added.
    const HitSumScratch scratch(hits.spare, block_.grads);
    Chunk chunks[2] = {{scratch.grad_out, 0, {}}, {scratch.grad_out[kHitChunk * kBlockLanes], 0, {}}};
    Fetch(chunks[0], hits, 0);
    for (uint32_t first = 0, now = 0; first < hits.count; first += kHitChunk, now = 1 - now) {
      Spread(scratch, offsets[first], chunks[now].count);
      WaitFor<AscendC::HardEvent::MTE2_S>();  // for this chunk's grad_out to arrive
      if (first + kHitChunk < hits.count) Fetch(chunks[1 - now], hits, first + kHitChunk);
      AddChunk(scratch, chunks[now]);
    }
  }

 private:
  struct Chunk {
    Tile<float> grad_out;
    uint32_t count;
    uint32_t places[kHitChunk];
  };

  __aicore__ inline void Fetch(Chunk& chunk, const PairHits& hits, uint32_t first) const {
    const uint32_t count = chunk.count = Min(kHitChunk, hits.count - first);
    const Tile<uint64_t> two_places = As<uint64_t>(hits.places[first]);  // Reading UB is slow.
    for (uint32_t hit = 0; hit + 1 < count; hit += 2) {
      const uint64_t both = two_places.GetValue(hit / 2);
      chunk.places[hit] = static_cast<uint32_t>(both);
      chunk.places[hit + 1] = static_cast<uint32_t>(both >> 32);
    }
    if (count % 2 != 0) chunk.places[count - 1] = hits.places.GetValue(first + count - 1);
    block_.grad_out.FetchHits(chunk.grad_out, corner_, chunk.places, count,
                              block_.walk.rows().count > block_.walk.columns().count);
  }

  // Fills a block with each derivative of each hit.
  __aicore__ inline void Spread(const HitSumScratch& scratch, const Tile<uint32_t>& offsets,
                                uint32_t count) const {
    const uint32_t grads = block_.grads;
    WaitForVector();  // for the offsets
    for (uint32_t grad = 0; grad < grads; ++grad) {
      AscendC::Gather(scratch.a_packed[grad * kHitChunk], grads_.of_a[grad], offsets, 0, count);
      AscendC::Gather(scratch.b_packed[grad * kHitChunk], grads_.of_b[grad], offsets, 0, count);
    }
    WaitForVector();  // for the packed derivatives
    for (uint32_t grad = 0; grad < grads; ++grad) {
      AlsoSpreadToBlocks(scratch.a_blocks[grad * kHitBlocksPitch], scratch.a_packed[grad * kHitChunk], count);
      AlsoSpreadToBlocks(scratch.b_blocks[grad * kHitBlocksPitch], scratch.b_packed[grad * kHitChunk], count);
    }
  }

  // One repeat adds all derivatives of a hit to one box. Each has a block of the repeat, and in each block
  // the mask selects the lane of the box.
  __aicore__ inline void AddChunk(const HitSumScratch& scratch, const Chunk& chunk) const {
    const uint64_t first_lanes = 0x0101010101010101 >> (kRepeatLanes - block_.grads * kBlockLanes);
    const AscendC::UnaryRepeatParams each_grad(static_cast<uint16_t>(block_.of_a.grad_pitch / kBlockLanes),
                                               kHitBlocksPitch / kBlockLanes, 0, 0);
    const Tile<float> a_sums = block_.of_a.first, b_sums = block_.of_b.first;
    for (uint32_t hit = 0, count = chunk.count; hit < count; ++hit) {
      const float weight = chunk.grad_out.GetValue(hit * kBlockLanes);
      if (weight == 0.0f) continue;  // The derivatives may be NaN, and must not count then.
      const uint32_t row = chunk.places[hit] / kPlacesPerRow, column = chunk.places[hit] % kPlacesPerRow;
      uint64_t a_mask[2] = {first_lanes << row % kBlockLanes, 0};
      uint64_t b_mask[2] = {first_lanes << column % kBlockLanes, 0};
      WaitForVector();  // for the previous hit, which may have the same box
      AscendC::Axpy(a_sums[RoundDown(row, kBlockLanes)], scratch.a_blocks[hit * kBlockLanes], weight, a_mask,
                    1, each_grad);
      AscendC::Axpy(b_sums[RoundDown(column, kBlockLanes)], scratch.b_blocks[hit * kBlockLanes], weight,
                    b_mask, 1, each_grad);
    }
  }

  const GradientBlock& block_;
  PairGrads& grads_;
  const Tile<int32_t> ramp_;
  const uint64_t corner_;  // Where the block's first pair lies in grad_out.
};

}  // namespace cannery
