#include "../op_kernel/nms_rotated/scratch.h"
#include "boxes/box_sizes.h"
#include "nms_rotated_call.h"

namespace cannery {
namespace nms_rotated {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, NmsRotatedTiling& tiling) {
  constexpr uint64_t kMinShare = 4;     // With fewer boxes, a core saves less than it costs to wait for.
  constexpr uint64_t kLineWords = 128;  // Cores that write to the same 512 bytes are served in turn.
  const uint64_t cores = chip.cores;

  tiling.layout = FootprintLayout(call);
  tiling.pairs = PlanPairs(
      OverlapSizes(tiling.layout), kBlockShapes, chip,
      [](Arena own, const PairsTiling& pairs) { NmsScratch(own, pairs); },
      [&](Arena spare, const PairsTiling&) {
        TakeRowWords(spare);
        LabelScratch{spare};
        SweepScratch(spare, chip.cores);
        IndexScratch{spare};
      });
  tiling.threshold = static_cast<float>(call.iou_threshold);
  tiling.has_labels = call.labels.present;
  tiling.boxes = At(call.boxes.shape, 0);
  tiling.max_kept = At(call.keep.shape, 0);

  // The rounds are equally long, and a core's share of one fits the rows of a block.
  const uint64_t boxes = Max(tiling.boxes, 1u);
  const uint64_t rounds =
      CeilDiv(boxes, Min<uint64_t>(kRoundBoxes, RoundDown(cores * kRoundRows, kRepeatLanes)));
  tiling.round_boxes = Min(boxes, RoundUp(CeilDiv(boxes, rounds), kRepeatLanes));
  tiling.share = Max(kMinShare, CeilDiv(tiling.round_boxes, cores));
  plan.blocks = CeilDiv(tiling.round_boxes, tiling.share);
  plan.syncs_cores = true;

  tiling.round_mask_words = RoundUp((plan.blocks + tiling.round_boxes) * kMaskFloats, kLineWords);
  tiling.list_length = Min<uint64_t>(rounds * tiling.share, tiling.max_kept + tiling.share);
  tiling.list_words = RoundUp(tiling.list_length * (kLabelWords + tiling.pairs.a.columns), kLineWords);
  plan.workspace_bytes = (2 * tiling.round_mask_words + plan.blocks * tiling.list_words) * sizeof(float);
  return Status::Ok();
}

}  // namespace nms_rotated
}  // namespace cannery
