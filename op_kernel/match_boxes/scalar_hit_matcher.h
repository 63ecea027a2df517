// The strategy for a short list of hits: the scalar unit offers each one to its row and to its column.
#pragma once

#include "../boxes/pair_block.h"
#include "../common/copy.h"
#include "matches.h"

namespace cannery {

__aicore__ inline void MatchHitsOneByOne(const MatchBlock& block, const PairHits& hits) {
  const Tile<uint32_t> value_bits = As<uint32_t>(hits.values);
  for (uint32_t hit = 0; hit < hits.count; ++hit) {
    const uint32_t place = hits.places.GetValue(hit), bits = Min(value_bits.GetValue(hit), kInfinityBits);
    const uint32_t row = place / kPlacesPerRow, column = place % kPlacesPerRow;
    ImproveOne(block.own.rows, row, bits, block.first_column + column);
    ImproveOne(block.own.columns, column, bits, block.first_row + row);
  }
  WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the matches
}

}  // namespace cannery
