// The tiling of op_kernel/boxes/pair_matrix.h.
#pragma once

#include "../../op_kernel/boxes/matrix_scratch.h"
#include "block_cuts.h"
#include "pairs_plan.h"

namespace cannery {

inline PairsTiling PlanPairMatrix(const PairSizes& sizes, const BlockCuts& cuts, const Chip& chip) {
  return PlanPairs(
      sizes, TableLanesOf(cuts), chip,
      [](Arena own, const PairsTiling& tiling) { own.Take(kResultTiles * ResultLanes(tiling)); },
      [](Arena spare, const PairsTiling& tiling) {
        TakeHitBlocks(SpareBesideHits(spare, tiling), tiling);
        NanRowsScratch(NearList(spare).rest);
      });
}

inline AlignedTiling PlanStoreAligned(const PairSizes& sizes, uint64_t pairs, const Chip& chip, Plan& plan) {
  return PlanAligned(sizes, pairs, chip, plan, [](Arena own, const AlignedTiling& tiling) {
    own.Take(kResultTiles * tiling.tile_lanes);
  });
}

}  // namespace cannery
