#include "../op_kernel/shift_key.h"
#include "acl/acl_base.h"
#include "math/shift_common/op_host/counting.h"
#include "util/const_util.h"

namespace optiling {

struct CompileInfo {
  uint32_t system_workspace;
};

static ge::graphStatus Parse(gert::TilingParseContext* context) {
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetCompiledInfo<CompileInfo>()->system_workspace = platform.GetLibApiWorkSpaceSize();
  return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
  const std::string mode = context->GetAttrs()->GetStr(0);
  if (mode == "other chip") return TileForAnotherChip(context);
  aclAppLog(mode == "logged" ? ACL_ERROR : ACL_INFO, __func__, __FILE__, __LINE__, "mode %s", mode.c_str());
  if (mode == "logged") return ge::GRAPH_FAILED;
  if (mode == "thrown") throw 1;
  uint64_t step = 0;
  Ops::Base::GetConstInt(context, 1, step);
  context->GetTilingData<ShiftTiling>()->count = ElementCount(context, mode == "no such input" ? 5 : 0);
  const size_t own_workspace = mode == "small workspace" ? 56 : 64;
  *context->GetWorkspaceSizes(1) = context->GetCompileInfo<CompileInfo>()->system_workspace + own_workspace;
  ASCENDC_TPL_SEL_PARAM(context, uint64_t(context->GetInputDesc(0)->GetDataType()), step, mode == "nonzero");
  return context->SetBlockDim(1);
}

IMPL_OP_OPTILING(Shift).Tiling(Tile).TilingParse<CompileInfo>(Parse);

}  // namespace optiling
