// Boxes are decided in rounds. Each core measures the boxes it has kept so far, and its share of the round,
// against the whole round; the cores meet once, and then each reaches the same verdict from their sets of
// bits. A dropped box is never measured again, and nothing grows faster than the number of boxes.
#include "nms_rotated/conflicts.h"
#include "nms_rotated/roster.h"
#include "nms_rotated/verdict.h"

namespace cannery {

using AscendC::HardEvent;

class NmsCore {
 public:
  __aicore__ inline NmsCore(AscendC::TPipe& pipe, const NmsRotatedTiling& tiling, GM_ADDR boxes,
                            GM_ADDR labels, GM_ADDR workspace)
      : tiling_(tiling),
        core_(AscendC::GetBlockIdx()),
        cores_(AscendC::GetBlockNum()),
        workspace_(GlobalAt<uint32_t>(workspace)),
        pairs_(pipe, tiling.pairs),
        arena_(pipe, pairs_.tile_lanes() + kNmsFloats),
        conflicts_(arena_, pairs_, tiling),
        dropped_(arena_, 1),
        verdict_(arena_),
        labels_(arena_, GlobalAt<int32_t>(labels), GlobalAt<int32_t>(workspace)[RosterStart()], 2),
        boxes_(arena_, GlobalAt<float>(boxes),
               GlobalAt<float>(workspace)[RosterStart() + 2 * tiling.roster_length],
               pairs_.table().columns()) {}

  __aicore__ inline void Run(const AscendC::GlobalTensor<int64_t>& keep,
                             const AscendC::GlobalTensor<int64_t>& count) {
    uint32_t kept = 0;
    for (uint32_t number = 0; number * tiling_.round_boxes < tiling_.boxes && kept < tiling_.most_kept;
         ++number) {
      const Round round = RoundOf(number);
      Enrol(round);
      Vote(round);
      AscendC::SyncAll();  // for every core's part of the ballot
      const uint32_t newly_kept =
          Min(verdict_.Reach(pairs_.spare(), round.ballot, cores_, round.boxes), tiling_.most_kept - kept);
      if (core_ == 0)
        verdict_.Announce(pairs_.spare(), pairs_.ramp(), keep[kept], newly_kept, round.first, round.boxes);
      kept += newly_kept;
      StrikeDropped(round);
    }
    Finish(keep, count, kept);
  }

 private:
  struct Round {
    uint32_t first;
    uint32_t boxes;
    uint32_t share_first;  // Within the round.
    uint32_t share;
    Ballot ballot;
  };

  __aicore__ inline uint64_t RosterStart() const {
    return 2 * tiling_.ballot_words + core_ * tiling_.roster_words;
  }

  // A core may vote in the next round while another still reads this one's ballot, so they take two in turn.
  __aicore__ inline Round RoundOf(uint32_t number) const {
    const uint32_t first = number * tiling_.round_boxes,
                   boxes = Min(tiling_.round_boxes, tiling_.boxes - first);
    const uint32_t share_first = Min(core_ * tiling_.share, boxes);
    const AscendC::GlobalTensor<uint32_t> ballot = workspace_[number % 2 * tiling_.ballot_words];
    return {first,
            boxes,
            share_first,
            Min(tiling_.share, boxes - share_first),
            {ballot, ballot[cores_ * kSetFloats]}};
  }

  __aicore__ inline void Store(uint32_t first, uint32_t count) const {
    boxes_.Store(own_kept_, first, count);
    if (tiling_.has_labels) labels_.Store(own_kept_, first, count);
  }

  // Appends this core's share of the round to its rosters.
  __aicore__ inline void Enrol(const Round& round) const {
    WaitFor<HardEvent::MTE3_MTE2>();  // for the last round's kept boxes to be stored
    if (round.share == 0) return;
    boxes_.Stage(round.first + round.share_first, round.share);
    if (tiling_.has_labels) labels_.Stage(round.first + round.share_first, round.share);
    WaitFor<HardEvent::MTE2_MTE3>();  // for the staged records
    Store(0, round.share);
    WaitFor<HardEvent::MTE3_MTE2>();  // for the rosters
  }

  __aicore__ inline void StrikeDropped(const Round& round) {
    WaitFor<HardEvent::MTE2_MTE3>();  // for the last reading of the rosters
    for (uint32_t box = 0; box < round.share; ++box) {
      if (!verdict_.Keeps(round.share_first + box)) continue;
      Store(box, 1);
      ++own_kept_;
    }
  }

  // Goes through the roster from its end, so that the first block holds the whole share.
  __aicore__ inline void Vote(const Round& round) {
    dropped_.Clear(1);
    uint32_t undecided = round.share;
    for (uint32_t end = own_kept_ + round.share; end > 0; undecided = 0) {
      const uint32_t rows = Min(end, kRoundRows), kept_rows = rows - undecided;
      end -= rows;
      pairs_.Load(boxes_.list(), end, boxes_.all(), round.first, PairBlock{1, rows, round.boxes, false});
      conflicts_.Find(rows);
      if (tiling_.has_labels) {
        conflicts_.KeepEqualLabels(labels_.list()[2 * uint64_t{end}], rows,
                                   labels_.all()[2 * uint64_t{round.first}], round.boxes);
      }
      const BoxSets& sets = conflicts_.sets();
      if (undecided > 0)
        Submit(round.ballot.of_boxes[round.share_first * kSetFloats], sets.From(kept_rows), undecided);
      sets.Fold(kept_rows);
      if (kept_rows > 0) dropped_.Unite(sets);
    }
    Submit(round.ballot.of_cores[core_ * kSetFloats], dropped_, 1);
  }

  __aicore__ static inline void Submit(const AscendC::GlobalTensor<uint32_t>& place, const BoxSets& sets,
                                       uint32_t count) {
    WaitFor<HardEvent::V_MTE3>();  // for the sets; the vector unit has itself waited for the scalar unit
    CopyOut(place, sets.Bits<uint32_t>(), count * kSetFloats);
    WaitFor<HardEvent::MTE3_V>();  // for them to be stored, before they are cleared
  }

  // Stores the count, and -1 in the unused rest of `keep`.
  __aicore__ inline void Finish(const AscendC::GlobalTensor<int64_t>& keep,
                                const AscendC::GlobalTensor<int64_t>& count, uint32_t kept) const {
    Arena arena = pairs_.spare();
    const auto unused = arena.Take<int64_t>(2 * kRoundBoxes), total = arena.Take<int64_t>(kBlockLanes);
    AscendC::Duplicate(As<int32_t>(unused), -1, 2 * kRoundBoxes);
    WaitFor<HardEvent::V_S>();  // for the arena's last user
    total.SetValue(0, kept);
    WaitFor<HardEvent::V_MTE3>();  // for the filler
    WaitFor<HardEvent::S_MTE3>();  // and the count
    if (core_ == 0) CopyOut(count, total, 1);
    for (uint32_t first = kept + core_ * kRoundBoxes; first < tiling_.most_kept;
         first += cores_ * kRoundBoxes) {
      CopyOut(keep[first], unused, Min(kRoundBoxes, tiling_.most_kept - first));
    }
  }

  const NmsRotatedTiling& tiling_;
  const uint32_t core_;
  const uint32_t cores_;
  const AscendC::GlobalTensor<uint32_t> workspace_;
  BoxPairs pairs_;
  Arena arena_;
  const Conflicts conflicts_;
  const BoxSets dropped_;  // By the boxes that this core kept in earlier rounds.
  const Verdict verdict_;
  const Roster<int32_t> labels_;
  const Roster<float> boxes_;
  uint32_t own_kept_ = 0;
};

}  // namespace cannery

extern "C" __global__ __aicore__ void cannery_nms_rotated(GM_ADDR boxes, GM_ADDR labels, GM_ADDR keep,
                                                          GM_ADDR count, GM_ADDR workspace, GM_ADDR tiling) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
  REGISTER_TILING_DEFAULT(cannery::NmsRotatedTiling);
  GET_TILING_DATA(plan, tiling);
  AscendC::TPipe pipe;
  cannery::NmsCore core(pipe, plan, boxes, labels, AscendC::GetUserWorkspace(workspace));
  core.Run(cannery::GlobalAt<int64_t>(keep), cannery::GlobalAt<int64_t>(count));
}
