#include "../op_kernel/nms_rotated/scratch.h"
#include "boxes/box_sizes.h"
#include "nms_rotated_call.h"

namespace cannery {
namespace nms_rotated {
namespace {

// Chooses the teams of cores, and the sizes of their windows and rounds. A team takes several images only if
// it has one core, or is the only team.
void FormTeams(const Chip& chip, Plan& plan, NmsRotatedTiling& tiling) {
  constexpr uint32_t kMinBoxesPerCore = 16;  // With fewer, a core saves less than it costs to start.
  constexpr uint32_t kCandidatesPerCore = 64;
  // Further cores slow down the launch and the shared loads by more than they gain. So they are used only for
  // an image that needs more than one window with this many.
  constexpr uint32_t kUsefulCores = 32;
  const uint32_t boxes = Max(tiling.boxes, 1u), cores = Min(chip.cores, kMaxCores);
  // On ascend310p, the counts of neighbouring images cannot come from different cores.
  const uint32_t teams = chip.soc == Soc::kAscend310p ? 1 : Min<uint64_t>(tiling.images, cores);
  const uint32_t wanted = boxes <= kMaxCandidates + kUsefulCores * kOwnBoxes
                              ? Min(kUsefulCores, CeilDiv(boxes, kMinBoxesPerCore))
                              : cores;
  tiling.team_cores = Min(wanted, cores / teams);
  tiling.candidates = Min(kMaxCandidates, Max(kOwnBoxes, tiling.team_cores * kCandidatesPerCore));
  const uint32_t rest = Max(boxes, tiling.candidates + 1) - tiling.candidates;
  const uint32_t windows = CeilDiv(rest, tiling.team_cores * kOwnBoxes);
  tiling.own_boxes = RoundUp(CeilDiv(rest, windows * tiling.team_cores), kBlockLanes);
  plan.blocks = teams * tiling.team_cores;
  plan.syncs_cores = true;
}

void LayOutWorkspace(Plan& plan, NmsRotatedTiling& tiling) {
  constexpr uint64_t kLineWords = 128;  // Cores that write to the same 512 bytes are served in turn.
  tiling.survivors_at = kBarrierWords + RoundUp(uint64_t{plan.blocks} * kBlockLanes, kLineWords);
  tiling.teams_at = tiling.survivors_at + plan.blocks * tiling.box_words() * kOwnBoxes;
  // Each round pads its kept boxes to a whole block. It keeps at least one box, and only the last round of a
  // window has fewer than all candidates. Both facts limit the number of rounds.
  const uint64_t window = tiling.team_cores * tiling.own_boxes;
  const uint64_t rounds =
      Min<uint64_t>(tiling.max_kept, 1 + CeilDiv(tiling.boxes, window) * CeilDiv(window, tiling.candidates));
  tiling.kept_capacity = RoundUp(tiling.max_kept + rounds * kBlockLanes + kMaxCandidates, kLineWords);
  tiling.team_words = kPlanes * kStoredPlaneWords + tiling.box_words() * tiling.kept_capacity;
  plan.workspace_bytes =
      (tiling.teams_at + plan.blocks / tiling.team_cores * tiling.team_words) * sizeof(float);
}

}  // namespace

Status MakePlan(const Call& call, const Chip& chip, Plan& plan, NmsRotatedTiling& tiling) {
  tiling.layout = FootprintLayout(call);
  plan.tiling_key = tiling.layout.quadrilateral ? NMS_ROTATED_QUADS : NMS_ROTATED_BOXES;
  PairSizes sizes = OverlapSizes(tiling.layout);
  tiling.label_field = call.labels.present ? AddLabelFields(sizes.a, sizes.b) : 0;
  tiling.pairs = PlanPairs(
      sizes, kNmsTableLanes, chip, [](Arena own, const PairsTiling& pairs) { NmsScratch(own, pairs); },
      [](Arena spare, const PairsTiling& pairs) {
        TakeRowWords(spare);
        PackScratch(spare, pairs.a.fields);
        LabelScratch{spare};
        SweepScratch{spare};
        IndexScratch{spare};
      });
  tiling.threshold = static_cast<float>(call.iou_threshold);
  tiling.has_lengths = call.lengths.present;
  tiling.images = BatchesOf(call.boxes);
  tiling.boxes = ShapesPerBatch(call.boxes);
  tiling.max_kept = At(call.keep.shape, -1);
  FormTeams(chip, plan, tiling);
  LayOutWorkspace(plan, tiling);
  return Status::Ok();
}

}  // namespace nms_rotated
}  // namespace cannery
