// Greedy NMS of boxes that come sorted by falling score. Start reading at nms_rotated/nms_core.h.
#include "nms_rotated/nms_core.h"

#include "formulas/box_shape.h"
#include "formulas/quad_shape.h"

extern "C" __global__ __aicore__ void cannery_nms_rotated(GM_ADDR boxes, GM_ADDR labels, GM_ADDR lengths,
                                                          GM_ADDR keep, GM_ADDR count, GM_ADDR workspace,
                                                          GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::NmsRotatedTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  const cannery::NmsTensors tensors{boxes, labels, lengths,
                                    keep,  count,  AscendC::GetUserWorkspace(workspace)};
  if (TILING_KEY_IS(NMS_ROTATED_BOXES)) {
    cannery::NmsCore<cannery::OverlapFormula>(pipe, plan, tensors).Run();
  } else if (TILING_KEY_IS(NMS_ROTATED_QUADS)) {
    cannery::NmsCore<cannery::QuadOverlapFormula>(pipe, plan, tensors).Run();
  }
}
