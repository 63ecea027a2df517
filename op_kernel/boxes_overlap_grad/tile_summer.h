// Sums the derivatives of a dense block tile by tile.
#pragma once

#include "tile_sums.h"

namespace cannery {

// Give it to ShapePairs::Evaluate as the formula. The tile may have at most kRepeatLanes columns.
class TileSummer {
 public:
  __aicore__ inline TileSummer(const GradientBlock& block, const PairTile& tile)
      : formula_(block.formula), sums_(block, tile) {}

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, const Tile<float>& /*values*/, const Box<Field>& a,
                                    const Box<Field>& b) const {
    const Tile<float> grad_out = v.Even();
    sums_.FetchGradOut(grad_out);
    PairGrads grads;
    grads.Compute(v, a, b, grad_out, formula_);
    // Of the even temporaries, only the one for grad_out is still in use.
    const Tile<float> blocks = v.Even(kPairGradTiles.even - 1), totals = v.Odd(2);
    sums_.AddRows(grads.of_a, blocks, totals);
    sums_.AddColumns(grads.of_b);
  }

 private:
  const MeasureFormula& formula_;
  const TileSums sums_;
};

}  // namespace cannery
