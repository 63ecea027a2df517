// The three callbacks that an OpDef gives CANN, for any generated Call.
#pragma once

#include <cstdio>

#include "cann_reader.h"
#include "plan.h"
#include "tiling/platform/platform_ascendc.h"
#include "utils/log/asc_cpu_log.h"

namespace cannery {
namespace cann {

// Select and other AscendC calls keep their temporaries in the top of UB.
constexpr uint32_t kApiScratchBytes = 8 * 1024;
// What a graph holds for a size, and as the only size for a rank, that is known only at run time.
constexpr int64_t kGraphUnknownSize = -1;
constexpr int64_t kGraphUnknownRank = -2;

// A callback can return only a code, so the reason for a refusal goes to CANN's log. That is a file by
// default, so it goes to stderr too.
template <class Step>
ge::graphStatus Report(const char* name, Step step) {
  Status status = Status::Ok();
  try {
    status = step();
  } catch (const std::exception& error) {
    status = Status::Refuse(error.what());
  }
  if (status.ok()) return ge::GRAPH_SUCCESS;
  std::fprintf(stderr, "cannery %s: %s\n", name, status.message().c_str());
  ASC_CPU_LOG_ERROR("%s", status.message().c_str());
  return ge::GRAPH_FAILED;
}

inline Chip ReadChip(const platform_ascendc::PlatformAscendC& platform) {
  uint64_t ub_bytes = 0;
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
  const uint32_t usable = static_cast<uint32_t>(ub_bytes) - kApiScratchBytes;
  switch (platform.GetSocVersion()) {
    case platform_ascendc::SocVersion::ASCEND310P:
      return {Soc::kAscend310p, platform.GetCoreNumAiv(), usable};
    case platform_ascendc::SocVersion::ASCEND950:
      return {Soc::kAscend950, platform.GetCoreNumAiv(), usable};
    default:
      return {Soc::kAscend910b, platform.GetCoreNumAiv(), usable};
  }
}

template <class Call, class Tiling>
ge::graphStatus Tile(gert::TilingContext* context) {
  return Report(Call::Name(), [context]() -> Status {
    Call call;
    TilingReader reader(context);
    call.Visit(reader);
    const Status checked = call.Check();
    if (!checked.ok()) return checked;

    const platform_ascendc::PlatformAscendC platform(&Require(context->GetPlatformInfo(), "platform"));
    const Chip chip = ReadChip(platform);
    Plan plan;
    const Status planned =
        MakePlan(call, chip, plan, Require(context->GetTilingData<Tiling>(), "tiling data"));
    if (!planned.ok()) return planned;
    if (plan.syncs_cores && plan.blocks > chip.cores) {
      return Status::Refuse("SyncAll would hang with " + Show(plan.blocks) + " blocks on " +
                            Show(chip.cores) + " cores");
    }

    context->SetBlockDim(plan.blocks);
    context->SetTilingKey(plan.tiling_key);
    if (plan.syncs_cores) context->SetScheduleMode(1);
    const bool uses_workspace = plan.workspace_bytes > 0 || plan.syncs_cores;
    Require(context->GetWorkspaceSizes(1), "workspace sizes") =
        uses_workspace ? platform.GetLibApiWorkSpaceSize() + plan.workspace_bytes : 0;
    return Status::Ok();
  });
}

struct UnknownSizeMarker : CallVisitor {
  bool found = false;
  void Input(const InputRole&, Tensor& tensor) {
    for (int64_t& size : tensor.shape) {
      if (size >= 0) continue;
      size = size == kGraphUnknownRank ? rules::kUnknownRank : rules::kUnknownSize;
      found = true;
    }
  }
};

struct ShapeWriter : CallVisitor {
  gert::InferShapeContext* context;
  void Output(const OutputRole& role, Tensor& tensor) {
    gert::Shape& shape = Require(context->GetOutputShape(role.index), role.name);
    shape.SetDimNum(0);
    for (int64_t size : tensor.shape) {
      if (size == rules::kUnknownRank) {
        shape.AppendDim(kGraphUnknownRank);
      } else if (size == rules::kUnknownSize) {
        shape.AppendDim(kGraphUnknownSize);
      } else if (size >= 0) {
        shape.AppendDim(size);
      } else {
        throw std::invalid_argument(std::string(role.name) + " must have no negative size, got " +
                                    Show(size));
      }
    }
  }
};

// If a size is unknown, the spec's checks wait for tiling.
template <class Call>
ge::graphStatus InferShape(gert::InferShapeContext* context) {
  return Report(Call::Name(), [context]() -> Status {
    Call call;
    ShapeReader<gert::InferShapeContext> reader(context);
    call.Visit(reader);
    UnknownSizeMarker unknown;
    call.Visit(unknown);
    const Status checked = unknown.found ? Status::Ok() : call.Check();
    if (!checked.ok()) return checked;
    call.InferShapes();
    ShapeWriter writer;
    writer.context = context;
    call.Visit(writer);
    return Status::Ok();
  });
}

struct TypeReader : CallVisitor {
  gert::InferDataTypeContext* context;
  void Input(const InputRole& role, Tensor& tensor) {
    if (!role.optional) tensor.type = static_cast<DType>(context->GetRequiredInputDataType(role.index));
  }
};

struct TypeWriter : CallVisitor {
  gert::InferDataTypeContext* context;
  void Output(const OutputRole& role, Tensor& tensor) {
    context->SetOutputDataType(role.index, static_cast<ge::DataType>(tensor.type));
  }
};

template <class Call>
ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  Call call;
  TypeReader reader;
  TypeWriter writer;
  reader.context = writer.context = context;
  call.Visit(reader);
  call.InferTypes();
  call.Visit(writer);
  return ge::GRAPH_SUCCESS;
}

}  // namespace cann
}  // namespace cannery
