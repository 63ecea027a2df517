// Sums the rates of a block in which few pairs are near: hit by hit, since these chips cannot scatter.
#pragma once

#include "tile_summer.h"

namespace cannery {

// As a formula for BoxPairs::NextHits it computes the rates for an incoming gradient of 1, so that only hits
// read theirs from GM. A hit's value is its lane plus 1.
class HitSummer {
 public:
  __aicore__ inline HitSummer(const GradientBlock& block, RateTiles& rates, const Tile<int32_t>& ramp)
      : block_(block),
        rates_(rates),
        ramp_(ramp),
        corner_(block.incoming.At(block.walk.batch(), block.walk.rows().first, block.walk.columns().first)),
        rate_count_(RateCount(block.tiling.layout)) {}

  __aicore__ inline void operator()(TileLanes v, const Tile<float>& values, const Box<Tile<float>>& a,
                                    const Box<Tile<float>>& b) const {
    const Tile<float> constant = v.Even();
    v.Fill(constant, 1.0f);
    rates_.Compute(v, a, b, constant, block_.tiling.layout, block_.tiling.measure);
    AscendC::Cast(values, ramp_, kIntegerToFloat, v.count());
    v.Fill(constant, 0.0f);
    v.Adds(values, values, 1.0f);
    v.Select(values, rates_.idle, constant, values);
  }

  __aicore__ inline void Add(PairHits hits) const {
    if (hits.count == 0) return;
    const auto lanes = static_cast<int32_t>(RoundUp(hits.count, kRepeatLanes));
    const Tile<uint32_t> offsets = As<uint32_t>(hits.values);
    AscendC::Adds(hits.values, hits.values, -1.0f, lanes);
    AscendC::Muls(hits.values, hits.values, ToFloat(sizeof(float)), lanes);
    AscendC::Cast(As<int32_t>(offsets), hits.values, AscendC::RoundMode::CAST_RINT, lanes);

    const Tile<float> incoming = hits.spare.Take(kChunk * kBlockLanes);
    const Tile<float> of_a = hits.spare.Take(rate_count_ * kSpreadPitch);
    const Tile<float> of_b = hits.spare.Take(rate_count_ * kSpreadPitch);
    for (uint32_t first = 0; first < hits.count; first += kChunk) {
      const uint32_t count = Min(kChunk, hits.count - first);
      Spread(hits.spare, of_a, of_b, offsets[first], count);
      WaitFor<AscendC::HardEvent::S_MTE2>();  // for the last chunk's gradients to be read
      for (uint32_t hit = 0; hit < count; ++hit) {
        const uint32_t place = hits.places.GetValue(first + hit);
        block_.incoming.FetchOne(incoming[hit * kBlockLanes], corner_, place / kPlacesPerRow,
                                 place % kPlacesPerRow);
      }
      WaitFor<AscendC::HardEvent::MTE2_S>();  // for this chunk's
      for (uint32_t hit = 0; hit < count; ++hit) {
        const float weight = incoming.GetValue(hit * kBlockLanes);
        if (weight == 0.0f) continue;  // The rates may be NaN.
        const uint32_t place = hits.places.GetValue(first + hit);
        AddOne(block_.of_a, place / kPlacesPerRow, of_a[hit * kBlockLanes], weight);
        AddOne(block_.of_b, place % kPlacesPerRow, of_b[hit * kBlockLanes], weight);
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the hits to be read, before the arena is used again
  }

 private:
  // So many hits fit the spare arena in every layout.
  static constexpr uint32_t kChunk = 32;
  static constexpr uint32_t kSpreadPitch = (kChunk + 1) * kBlockLanes;

  // Fills a block with each rate of each hit.
  __aicore__ inline void Spread(Arena arena, const Tile<float>& of_a, const Tile<float>& of_b,
                                const Tile<uint32_t>& offsets, uint32_t count) const {
    const Tile<float> packed = arena.Take(2 * rate_count_ * kChunk);
    for (uint32_t rate = 0; rate < rate_count_; ++rate) {
      AscendC::Gather(packed[2 * rate * kChunk], rates_.of_a[rate], offsets, 0, count);
      AscendC::Gather(packed[(2 * rate + 1) * kChunk], rates_.of_b[rate], offsets, 0, count);
    }
    for (uint32_t rate = 0; rate < rate_count_; ++rate) {
      SpreadToBlocks(of_a[rate * kSpreadPitch], packed[2 * rate * kChunk], count);
      SpreadToBlocks(of_b[rate * kSpreadPitch], packed[(2 * rate + 1) * kChunk], count);
    }
  }

  // One repeat covers all rates: each is a block of its own, of which the mask leaves the box's lane.
  __aicore__ inline void AddOne(const BlockSums& sums, uint32_t box, const Tile<float>& rates,
                                float weight) const {
    constexpr uint64_t kFirstLanes = 0x0101010101010101;
    uint64_t lanes[2] = {kFirstLanes >> (kRepeatLanes - rate_count_ * kBlockLanes) << box % kBlockLanes, 0};
    AscendC::Axpy(sums.Of(0, box - box % kBlockLanes), rates, weight, lanes, 1,
                  AscendC::UnaryRepeatParams(static_cast<uint16_t>(sums.rate_pitch / kBlockLanes),
                                             kSpreadPitch / kBlockLanes, 0, 0));
  }

  const GradientBlock& block_;
  RateTiles& rates_;
  const Tile<int32_t> ramp_;
  const uint64_t corner_;
  const uint32_t rate_count_;
};

}  // namespace cannery
