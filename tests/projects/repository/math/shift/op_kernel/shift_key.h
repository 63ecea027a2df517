#pragma once

#include "ascendc/host_api/tiling/template_argument.h"
#include "graph/c_types.h"

struct ShiftTiling {
  uint32_t count;
};

// The host declares the steps 1 to 3 and 10, and the kernel is built for 3 and 10.
ASCENDC_TPL_ARGS_DECL(Shift, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
                      ASCENDC_TPL_UINT_DECL(kStep, ASCENDC_TPL_2_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3, 10),
                      ASCENDC_TPL_BOOL_DECL(kDropsZeros, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_UINT_SEL(kStep, ASCENDC_TPL_UI_LIST, 3, 10),
                                     ASCENDC_TPL_BOOL_SEL(kDropsZeros, 0, 1),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(ShiftTiling)), );
