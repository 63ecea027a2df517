#pragma once

#include "../../op_kernel/rois/roi_tiling.h"
#include "../common/cores.h"
#include "../common/scratch.h"
#include "../common/status.h"
#include "roi_call.h"

namespace cannery {

template <class Call>
Status PlanRois(const Call& call, const Tensor& maps, const Tensor& bins, const Chip& chip, Plan& plan,
                RoiTiling& tiling) {
  constexpr double kCyclesPerBin = 500;  // With four samples.
  constexpr uint32_t kMaxSlice = 1024;
  tiling.options = RoiOptionsOf<float>(call, maps, bins);
  tiling.rois = bins.shape[0];
  tiling.channels = bins.shape[3];
  const auto floats = [](uint32_t pitch) {
    return ScratchFloats([=](Arena& arena) { RoiScratch(arena, pitch); });
  };
  const uint32_t longest =
      LargestThatFits(kBlockLanes, kMaxSlice, [&](uint32_t pitch) { return FitsUb(floats(pitch), chip); });
  const uint32_t slices = CeilDiv(tiling.channels, longest);
  tiling.slice_channels =
      slices == 1 ? tiling.channels : RoundUp(CeilDiv(tiling.channels, slices), kBlockLanes);
  tiling.scratch_floats = floats(tiling.pitch());
  const uint64_t rows = uint64_t{tiling.rois} * tiling.options.rows;
  const uint32_t cores = CoresThatPay(kCyclesPerBin * rows * tiling.options.columns * slices, chip);
  plan.blocks = Min<uint64_t>(cores, Max<uint64_t>(rows, 1));
  return Status::Ok();
}

}  // namespace cannery
