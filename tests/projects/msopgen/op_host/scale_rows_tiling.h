#include "register/tilingdata_base.h"
#include "tiling/tiling_api.h"

namespace optiling {

constexpr uint32_t kMaxRows = 4 * 2;

BEGIN_TILING_DATA_DEF(RowShape)
TILING_DATA_FIELD_DEF(uint8_t, negates);
TILING_DATA_FIELD_DEF(uint32_t, columns);
TILING_DATA_FIELD_DEF(uint16_t, unused);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(RowShapeOp, RowShape)

// Fields of mixed sizes, so that the kernel's struct is right only if its padding is.
BEGIN_TILING_DATA_DEF(ScaleRowsTiling)
TILING_DATA_FIELD_DEF(uint8_t, hasBias);
TILING_DATA_FIELD_DEF_STRUCT(UnPadTiling, matrix);
TILING_DATA_FIELD_DEF_STRUCT(RowShape, row);
TILING_DATA_FIELD_DEF_ARR(float, kMaxRows, factors);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(ScaleRows, ScaleRowsTiling)

}  // namespace optiling
