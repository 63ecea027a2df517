// y = x + step, without the zeros of x on request. The step is a tensor that tiling reads.
#include "register/op_def_registry.h"

namespace ops {

class Shift : public OpDef {
 public:
  explicit Shift(const char* name) : OpDef(name) {
    Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_INT32}).FormatList({ge::FORMAT_ND});
    Input("step").DataTypeList({ge::DT_INT64}).FormatList({ge::FORMAT_ND}).ValueDepend(OPTIONAL);
    Output("y").Follow("x").OutputShapeDependOnCompute();
    Attr("mode").AttrType(OPTIONAL).String("all");
    AICore().AddConfig("ascend910b");
  }
};

OP_ADD(Shift);

}  // namespace ops
