#include "../op_kernel/nms_rotated_tiling.h"
#include "boxes/box_call.h"
#include "boxes/box_tiling.h"
#include "nms_rotated_call.h"

namespace cannery {
namespace nms_rotated {

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, NmsRotatedTiling& tiling) {
  constexpr uint64_t kMinShare = 4;     // Below this, a core saves less than it costs to wait for.
  constexpr uint64_t kLineWords = 128;  // Cores are served in turn where they share 512 bytes.
  const BoxLayout layout = FootprintLayout(call);
  const uint64_t cores = std::min(chip.cores, kMaxNmsCores);

  tiling.pairs = PlanBoxPairs(layout, Measure::kIou, chip.ub_bytes / sizeof(float) - kNmsFloats, 1);
  tiling.threshold = static_cast<float>(call.iou_threshold);
  tiling.has_labels = call.labels.present;
  tiling.boxes = At(call.boxes.shape, 0);
  tiling.most_kept = At(call.keep.shape, 0);

  // Rounds of equal length.
  const uint64_t boxes = std::max(tiling.boxes, 1u);
  const uint64_t rounds =
      CeilDiv(boxes, std::min<uint64_t>(kRoundBoxes, RoundDown(cores * kRoundRows, kRepeatLanes)));
  tiling.round_boxes = std::min(boxes, RoundUp(CeilDiv(boxes, rounds), kRepeatLanes));
  tiling.share = std::max(kMinShare, CeilDiv(tiling.round_boxes, cores));
  plan.blocks = CeilDiv(tiling.round_boxes, tiling.share);
  plan.syncs_cores = true;

  tiling.ballot_words = RoundUp((plan.blocks + tiling.round_boxes) * kSetFloats, kLineWords);
  tiling.roster_length = std::min<uint64_t>(rounds * tiling.share, tiling.most_kept + tiling.share);
  tiling.roster_words = RoundUp(tiling.roster_length * (2 + At(call.boxes.shape, 1)), kLineWords);
  plan.workspace_bytes = (2 * tiling.ballot_words + plan.blocks * tiling.roster_words) * sizeof(float);
  return Status::Ok();
}

}  // namespace nms_rotated
}  // namespace cannery
