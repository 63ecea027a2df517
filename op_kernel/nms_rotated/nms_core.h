// One core's part of NMS. docs/nms.md explains the method.
//
// A team of cores takes an image's boxes in windows, and each core owns a run of the window. A core removes
// those of its boxes that a kept box drops. In a round, the first survivors of the team become candidates:
// the cores share out the pairs among them, and then all decide which are kept.
#pragma once

#include "drop_finder.h"
#include "greedy_sweep.h"
#include "kept_list.h"
#include "own_boxes.h"

namespace cannery {

struct NmsTensors {
  GM_ADDR boxes;
  GM_ADDR labels;
  GM_ADDR lengths;
  GM_ADDR keep;
  GM_ADDR count;
  GM_ADDR workspace;
};

template <class Iou>
class NmsCore {
  using HardEvent = AscendC::HardEvent;
  using Formula = Labelled<Iou>;

 public:
  __aicore__ inline NmsCore(AscendC::TPipe& pipe, const NmsRotatedTiling& tiling, const NmsTensors& tensors)
      : tiling_(tiling),
        tensors_(tensors),
        iou_{{tiling.layout, Measure::kIou}, tiling.label_field},
        pairs_(pipe, tiling.pairs, iou_.a_shape(), iou_.b_shape()),
        scratch_(Arena(pipe, tiling.pairs.own_floats), tiling.pairs),
        team_(tiling, scratch_, tensors.workspace),
        own_(tiling, scratch_, pairs_, tensors.boxes, tensors.labels),
        kept_(tiling, scratch_, pairs_, team_),
        drops_(scratch_, pairs_, iou_, tiling.threshold) {}

  __aicore__ inline void Run() {
    const uint32_t teams = team_.teams();
    for (uint64_t image = team_.number(); image < tiling_.images; image += teams) {
      if (image >= teams) team_.Sync();  // for all members to finish with the previous image's masks
      RunImage(image);
      kept_.Finish(GlobalAt<int64_t>(tensors_.keep)[image * tiling_.max_kept],
                   GlobalAt<int64_t>(tensors_.count)[image]);
    }
    team_.Finish();
  }

 private:
  // The candidates lie in the table after the core's own boxes.
  // Those that come from one member are padded to whole blocks.
  struct Round {
    uint32_t lanes;
    uint32_t own_candidates;
    bool ends_window;
    bool may_overlap;  // False if the candidates are all padding.
    ShapeRun share;    // The candidates whose masks this core finds, counted among the candidates.
  };

  __aicore__ inline uint32_t LengthOf(uint64_t image) const {
    if (!tiling_.has_lengths) return tiling_.boxes;
    return Min<int64_t>(Max<int64_t>(GlobalAt<int64_t>(tensors_.lengths).GetValue(image), 0), tiling_.boxes);
  }

  // Nothing can have dropped an image's first boxes. So they are the candidates of its first round, and every
  // core loads them itself. The windows follow them.
  __aicore__ inline void RunImage(uint64_t image) {
    const uint32_t length = LengthOf(image), window = team_.cores() * tiling_.own_boxes;
    uint32_t head = Min(length, tiling_.candidates), first = head;
    droppers_in_table_ = 0;
    if (length == 0) return team_.Sync();  // for the other teams, at their first round's barrier
    do {
      const uint32_t own_first = Min(first + team_.member() * tiling_.own_boxes, length);
      own_.Load(image, {own_first, Min(tiling_.own_boxes, length - own_first)}, head);
      first += window;
      RunWindow(head, head == length, first >= length);
      head = 0;
    } while (first < length && !kept_.IsFull());
  }

  // Each pass of the loop does one of two jobs, so that DropFinder::Run is called from one place. While there
  // are droppers that the core's boxes have not been measured against, it filters the boxes by them: first by
  // those that the last round left in the table, then by all earlier ones. Otherwise it runs a round. `head`
  // is the number of candidates that are loaded already, and `is_empty` says that no box follows them.
  __aicore__ inline void RunWindow(uint32_t head, bool is_empty, bool is_last) {
    const uint32_t earlier = kept_.droppers() - droppers_in_table_;
    uint32_t loaded = 0;
    for (Round round = {};; head = 0) {
      if (droppers_in_table_ == 0 && loaded < earlier && own_.may_overlap()) {
        droppers_in_table_ = Min(kBlockPairs / kOwnBoxes, earlier - loaded);
        kept_.Load(loaded, droppers_in_table_);
        loaded += droppers_in_table_;
      }
      const bool filters = droppers_in_table_ > 0 && own_.may_overlap();
      ShapeRun rows = {0, own_.count()}, columns = {kOwnBoxes, droppers_in_table_};
      droppers_in_table_ = 0;
      if (!filters) {
        round = StartRound(head, is_empty);
        rows = {kOwnBoxes + round.share.first, round.share.count};
        columns.count = round.share.first + round.share.count;
      }
      if (rows.count > 0) drops_.Run(rows, columns, filters);
      own_.Remove(filters ? drops_.Dropped(0) : FirstBits(round.own_candidates, 0),
                  filters ? drops_.Dropped(1) : FirstBits(round.own_candidates, 1));
      if (filters) continue;

      DecideRound(round);
      if (kept_.IsFull() || (round.ends_window && is_last)) return;
      if (round.may_overlap) droppers_in_table_ = kept_.AddDroppers(own_.sizes(), round.lanes, !is_last);
      if (round.ends_window) return;
    }
  }

  __aicore__ inline Round StartRound(uint32_t head, bool window_is_empty) const {
    ordered::Duplicate(scratch_.filled_mask, uint16_t{UINT16_MAX}, 2 * kMaskFloats);
    Round round = {0, 0, window_is_empty, head > 0, {}};
    if (head > 0) {
      WaitFor<HardEvent::V_S>();  // for the vector unit to fill the mask
      AddCandidates(round, head);
    } else {
      GatherSurvivors(round);
    }
    if (!round.may_overlap) return round;
    const uint32_t first = ShareStart(team_.member(), round.lanes);
    round.share = {first, ShareStart(team_.member() + 1, round.lanes) - first};
    return round;
  }

  // A later candidate is measured against more earlier ones. So the members' shares shrink evenly, from 1.5
  // to 0.5 times their mean length.
  __aicore__ inline uint32_t ShareStart(uint32_t member, uint32_t lanes) const {
    const uint32_t cores = team_.cores();
    return lanes / kBlockLanes * member * (3 * cores - member) / (2 * cores * cores) * kBlockLanes;
  }

  __aicore__ inline void GatherSurvivors(Round& round) const {
    own_.Store(team_.Survivors(team_.member()));
    team_.ShareStatus({own_.count(), own_.may_overlap()});
    round.ends_window = true;
    for (uint32_t member = 0; member < team_.cores() && round.ends_window; ++member) {
      const auto [survivors, may_overlap] = team_.StatusOf(member);
      const uint32_t taken = Min(survivors, tiling_.candidates - round.lanes);
      round.ends_window = taken == survivors;
      if (taken == 0) continue;
      if (member == team_.member()) round.own_candidates = taken;
      round.may_overlap |= may_overlap;
      LoadCandidates(team_.Survivors(member), round.lanes, taken);
      AddCandidates(round, taken);
    }
    WaitFor<HardEvent::MTE2_V>();  // for the candidates to arrive
  }

  __aicore__ inline void LoadCandidates(const AscendC::GlobalTensor<float>& survivors, uint32_t first,
                                        uint32_t count) const {
    const TileArray& fields = pairs_.table().fields;
    const uint32_t lanes = RoundUp(count, kBlockLanes);
    CopyRowsIn(fields.all[kOwnBoxes + first], survivors, Rows{fields.count, lanes, kOwnBoxes, fields.lanes});
    if (team_.leads()) {
      CopyIn(As<float>(scratch_.ranks)[kOwnBoxes + first], survivors[fields.count * kOwnBoxes], lanes);
    }
  }

  __aicore__ inline void AddCandidates(Round& round, uint32_t count) const {
    const uint32_t used = count % kBlockLanes;
    round.lanes += RoundUp(count, kBlockLanes);
    if (used == 0) return;
    As<uint8_t>(scratch_.filled_mask)
        .SetValue(round.lanes / kBlockLanes - 1, static_cast<uint8_t>((1u << used) - 1));
  }

  __aicore__ inline void DecideRound(const Round& round) {
    const ShapeRun& share = round.share;
    for (uint32_t plane = 0; plane * kPlaneBits < share.first + share.count; ++plane) {
      CopyOut(team_.Masks(plane)[share.first * kBlockLanes], scratch_.share_masks[plane],
              share.count * kBlockLanes);
    }
    const GreedySweep sweep(pairs_.spare(), scratch_, round.lanes);
    sweep.Clear();
    team_.Sync();  // for every share's masks to reach the workspace
    if (round.lanes > 0) kept_.AddRanks(sweep.Run(team_, round.may_overlap), round.lanes);
  }

  const NmsRotatedTiling& tiling_;
  const NmsTensors tensors_;
  const Formula iou_;
  PairsFor<Formula> pairs_;
  const NmsScratch scratch_;
  const Team team_;
  OwnBoxes<PairsFor<Formula>> own_;
  KeptList kept_;
  DropFinder<Formula> drops_;
  uint32_t droppers_in_table_ = 0;  // They lie where the candidates do.
};

}  // namespace cannery
