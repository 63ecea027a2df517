// Overlap, IoU and their kin for every pair of boxes. docs/box-engine.md walks through this kernel.
#include "boxes/pair_matrix.h"
#include "boxes_overlap_tiling.h"
#include "formulas/box_measure.h"
#include "formulas/quad_shape.h"

extern "C" __global__ __aicore__ void cannery_boxes_overlap(GM_ADDR a, GM_ADDR b, GM_ADDR out,
                                                            GM_ADDR /*workspace*/, GM_ADDR tiling) {
  using cannery::GlobalAt;
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  REGISTER_TILING_DEFAULT(cannery::BoxesOverlapTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::MatrixTensors tensors{GlobalAt<float>(a), GlobalAt<float>(b), GlobalAt<float>(out)};
  const cannery::MeasureFormula formula{{plan.layout, plan.measure}};
  const cannery::QuadOverlapFormula of_quads{plan.layout, plan.measure};
  if (TILING_KEY_IS(BOXES_OVERLAP_PAIRWISE)) {
    cannery::PairMatrix<cannery::MeasureFormula>(pipe, tensors, plan.pairs, plan.cuts, formula).Run();
  } else if (TILING_KEY_IS(BOXES_OVERLAP_ALIGNED)) {
    cannery::StoreAligned(pipe, tensors, plan.aligned, formula);
  } else if (TILING_KEY_IS(BOXES_OVERLAP_QUADS_PAIRWISE)) {
    cannery::PairMatrix<cannery::QuadOverlapFormula>(pipe, tensors, plan.pairs, plan.cuts, of_quads).Run();
  } else if (TILING_KEY_IS(BOXES_OVERLAP_QUADS_ALIGNED)) {
    cannery::StoreAligned(pipe, tensors, plan.aligned, of_quads);
  }
}
