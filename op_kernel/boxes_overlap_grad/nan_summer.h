// The derivatives of the pairs that CullFinite leaves out. They are NaN, unless the pair's grad_out is 0.
#pragma once

#include "tile_sums.h"

namespace cannery {

// Call it before NextHits.
__aicore__ inline void SumNanPairs(const BlockPairs& pairs, const GradientBlock& block) {
  const NanSumScratch scratch(NearList(pairs.spare()).rest);
  const FiniteShapes rows = pairs.finite_rows(), columns = pairs.finite_columns();
  rows.Mark(scratch.row_marks);
  columns.Mark(scratch.column_marks);
  ordered::Duplicate(scratch.row_sums, 0.0f, kBlockShapes);
  AscendC::Duplicate(scratch.column_sums, 0.0f, kBlockShapes);

  // All derivatives of a pair are NaN together, so one stands for them all.
  const GradientBlock one_grad{
      block.formula, 1, block.grad_out, block.walk, {scratch.row_sums, 0, 0}, {scratch.column_sums, 0, 0}};
  for (uint32_t row = 0; row < rows.count; row += kNanTileRows) {
    const uint32_t height = Min(kNanTileRows, rows.count - row);
    const bool rows_are_finite = rows.EndOfRun(row, true) >= row + height;
    SpreadToBlocks(scratch.row_blocks, scratch.row_marks[row], height);
    for (uint32_t column = 0; column < columns.count; column += kRepeatLanes) {
      const PairTile tile{row, height, column, Min(kRepeatLanes, columns.count - column), kRepeatLanes};
      if (rows_are_finite && columns.EndOfRun(column, true) >= column + tile.columns) continue;
      const TileSums sums(one_grad, tile);
      GridLanes v(scratch.temporaries, height);
      const Tile<float> grad_out = v.Even(), grad = v.Odd();
      sums.FetchGradOut(grad_out);
      v.Add(grad, PerRow(scratch.row_blocks), PerColumn(scratch.column_marks[column]));
      WaitFor<AscendC::HardEvent::MTE2_V>();  // for grad_out to arrive
      v.EqualTo(scratch.is_zero, grad_out, 0.0f);
      v.Select(grad, scratch.is_zero, grad_out, grad);
      sums.AddRows(&grad, scratch.blocks, scratch.totals);
      sums.AddColumns(&grad);
    }
  }

  WaitForVector();  // for those sums
  for (uint32_t grad = 0; grad < block.grads; ++grad) {
    AscendC::Add(block.of_a.Of(grad), block.of_a.Of(grad), scratch.row_sums,
                 static_cast<int32_t>(rows.count));
    AscendC::Add(block.of_b.Of(grad), block.of_b.Of(grad), scratch.column_sums,
                 static_cast<int32_t>(columns.count));
  }
}

}  // namespace cannery
