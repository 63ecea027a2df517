// Improves the best matches of a block's rows and columns, by the strategy that suits the block.
#pragma once

#include "../common/integers.h"
#include "nan_matcher.h"
#include "scalar_hit_matcher.h"
#include "strip_matcher.h"
#include "tile_matcher.h"
#if __NPU_ARCH__ != 2002  // ascend310p cannot sort.
#include "sorted_hit_matcher.h"
#endif

namespace cannery {

// Whether to load a block as packed, and so match it by hits. Reducing its tiles would waste most lanes.
__aicore__ inline bool MatchesPacked(uint32_t batches, uint32_t rows, uint32_t columns) {
  return batches > 1 || Min(rows, columns) < 3;
}

// The formula is Labelled. It is never negative, and is 0 for shapes apart. Both its sides are of one kind,
// whose field `size` is NaN for every shape that can give NaN.
template <class Formula>
class BlockMatcher {
 public:
  __aicore__ inline BlockMatcher(PairsFor<Formula>& pairs, const Formula& formula, uint32_t list_strips)
      : pairs_(pairs), formula_(formula), list_strips_(list_strips) {}

  // The block must be loaded.
  __aicore__ inline void Run(const MatchBlock& block) {
    const PairBlock& sizes = pairs_.block();
    if (sizes.batches == 1) {
      NanMatcher(pairs_, block, pairs_.a().From(pairs_.table().fields, 0).size, formula_.label_field).Run();
      if (TryStrips(block)) return;
    }
    PairHits hits;
    if (pairs_.Cull()) {
      while (pairs_.NextHits(hits, formula_)) TakeHits(block, hits);
    } else if (sizes.packed) {
      for (PairTile tile; pairs_.NextTile(tile);) {
        pairs_.FindHits(hits, tile, formula_);
        TakeHits(block, hits);
      }
    } else {
      const TileMatcher matcher(pairs_, block);
      for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) {
        pairs_.Evaluate(block.own.values, tile, formula_);
        matcher.Take(tile);
      }
    }
    if (sizes.batches == 1) return;
    CountWithinBatch(block.own.rows.indices, pairs_.runs().a.count, sizes.columns);
    CountWithinBatch(block.own.columns.indices, pairs_.runs().b.count, sizes.rows);
  }

 private:
  // After a block that strips did not suit, the next few blocks do not try them.
  __aicore__ inline bool TryStrips(const MatchBlock& block) {
    constexpr uint32_t kRetryEvery = 8;
    if (list_strips_ == 0 || blocks_without_strips_++ % kRetryEvery != 0) return false;
    if (!StripMatcher<Formula>(pairs_, formula_, block, list_strips_).Run()) return false;
    blocks_without_strips_ = 0;
    return true;
  }

  __aicore__ inline void TakeHits(const MatchBlock& block, const PairHits& hits) const {
#if __NPU_ARCH__ != 2002
    constexpr uint32_t kMinToSort = 48;
    if (hits.count >= kMinToSort) return SortedHitMatcher(pairs_, block, hits).Run();
#endif
    MatchHitsOneByOne(block, hits);
  }

  // Hits count their boxes through all batches of a block, but a match's index counts within its own batch.
  __aicore__ inline void CountWithinBatch(const Tile<int32_t>& indices, uint32_t count,
                                          uint32_t batch_boxes) const {
    TileLanes v = TakeBatchLanes(pairs_.spare());
    v.set_count(RoundUp(count, kRepeatLanes));
    const Tile<float> index = v.Even(), batch = v.Odd();
    ordered::Cast(index, indices, kIntegerToFloat, v.count());
    DivMod(v, batch, index, batch_boxes);
    ToInteger(indices, index, v.count());
  }

  PairsFor<Formula>& pairs_;
  const Formula formula_;
  const uint32_t list_strips_;
  uint32_t blocks_without_strips_ = 0;
};

}  // namespace cannery
