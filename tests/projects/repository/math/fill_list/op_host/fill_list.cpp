// Writes the length of each tensor of a list into its first element, in place.
#include "register/op_def_registry.h"

namespace ops {

static ge::graphStatus Tile(gert::TilingContext* context) {
  context->GetRawTilingData()->Append(uint64_t(context->GetIrInputInstanceInfo(0)->GetInstanceNum()));
  context->SetTilingKey(*context->GetAttrs()->GetInt(0));
  return context->SetBlockDim(1);
}

class FillList : public OpDef {
 public:
  explicit FillList(const char* name) : OpDef(name) {
    Input("x").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Output("x").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
    Attr("key").AttrType(OPTIONAL).Int(0);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};

OP_ADD(FillList);

}  // namespace ops
