// y[i] = x[i] * factors[i] + bias, negated on request. One core takes one row.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "scale_rows_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  const uint32_t rows = shape.GetDim(0), columns = shape.GetShapeSize() / rows;
  const auto* factors = context->GetAttrs()->GetListFloat(0);
  const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
  OP_CHECK_IF(rows > std::min(kMaxRows, cores), OP_LOGE(context, "%u rows are too many", rows),
              return ge::GRAPH_FAILED);

  ScaleRowsTiling tiling;
  std::copy_n(factors->GetData(), std::min<size_t>(rows, factors->GetSize()), tiling.get_factors());
  tiling.set_hasBias(context->GetOptionalInputShape(1) != nullptr);
  tiling.matrix.set_srcWidth(columns);
  tiling.row.set_columns(columns);
  tiling.row.set_negates(*context->GetAttrs()->GetBool(1));
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(rows);
  context->SetTilingKey(*context->GetAttrs()->GetInt(2));
  return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

class ScaleRows : public OpDef {
 public:
  explicit ScaleRows(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> types = {ge::DT_FLOAT, ge::DT_FLOAT16};
    const std::vector<ge::Format> formats(2, ge::FORMAT_ND);
    Input("x").ParamType(REQUIRED).DataType(types).Format(formats).UnknownShapeFormat(formats);
    Input("bias").ParamType(OPTIONAL).DataType(types).Format(formats);
    Output("y").ParamType(REQUIRED).DataType(types).Format(formats);
    Attr("factors").ListFloat();
    Attr("negate").AttrType(OPTIONAL).Bool(false);
    Attr("key").AttrType(OPTIONAL).Int(7);
    SetInferShape(InferShape);
    AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
  }
};

OP_ADD(ScaleRows);

}  // namespace ops
