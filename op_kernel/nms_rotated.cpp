#include "nms_rotated/nms_core.h"

#include "formulas/box_shape.h"

extern "C" __global__ __aicore__ void cannery_nms_rotated(GM_ADDR boxes, GM_ADDR labels, GM_ADDR keep,
                                                          GM_ADDR count, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::NmsRotatedTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::OverlapFormula iou{plan.layout, cannery::Measure::kIou};
  cannery::NmsCore<cannery::OverlapFormula> core(pipe, plan, iou, boxes, labels,
                                                 AscendC::GetUserWorkspace(workspace));
  core.Run(cannery::GlobalAt<int64_t>(keep), cannery::GlobalAt<int64_t>(count));
}
