#include "boxes/pair_matrix.h"
#include "point_formula.h"

extern "C" __global__ __aicore__ void depths(GM_ADDR points, GM_ADDR boxes, GM_ADDR out, GM_ADDR tiling) {
  using cannery::GlobalAt;
  REGISTER_TILING_DEFAULT(cannery::DepthTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::MatrixTensors tensors{GlobalAt<float>(points), GlobalAt<float>(boxes), GlobalAt<float>(out)};
  cannery::PairMatrix<cannery::DepthFormula>(pipe, tensors, plan.pairs, plan.cuts, plan.formula).Run();
}
