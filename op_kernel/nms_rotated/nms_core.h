// One core's part of NMS. Boxes are decided in rounds, and a dropped box is never measured again.
//
// In a round, a core measures the boxes that it has kept so far, and its share of the round, against the
// whole round. It publishes the results as masks. After one SyncAll, every core reads all masks and finds the
// same kept boxes. Memory is in proportion to the number of boxes.
#pragma once

#include "drop_masks.h"
#include "greedy_sweep.h"
#include "kept_list.h"

namespace cannery {

template <class Formula>
class NmsCore {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline NmsCore(AscendC::TPipe& pipe, const NmsRotatedTiling& tiling, const Formula& iou,
                            GM_ADDR boxes, GM_ADDR labels, GM_ADDR workspace)
      : tiling_(tiling),
        core_(AscendC::GetBlockIdx()),
        cores_(AscendC::GetBlockNum()),
        workspace_(GlobalAt<uint32_t>(workspace)),
        pairs_(pipe, tiling.pairs, iou.a_shape(), iou.b_shape()),
        own_(Arena(pipe, tiling.pairs.own_floats), tiling.pairs),
        drops_(own_, pairs_, iou, tiling.threshold),
        sweep_(own_),
        labels_(own_.staged_labels, GlobalAt<int32_t>(labels), GlobalAt<int32_t>(workspace)[ListsStart()],
                kLabelWords),
        boxes_(own_.staged_boxes, GlobalAt<float>(boxes),
               GlobalAt<float>(workspace)[ListsStart() + kLabelWords * tiling.list_length],
               tiling.pairs.a.columns) {}

  __aicore__ inline void Run(const AscendC::GlobalTensor<int64_t>& keep,
                             const AscendC::GlobalTensor<int64_t>& count) {
    uint32_t kept = 0;
    for (uint32_t number = 0; number * tiling_.round_boxes < tiling_.boxes && kept < tiling_.max_kept;
         ++number) {
      const Round round = RoundOf(number);
      AppendShare(round);
      PublishMasks(round);
      AscendC::SyncAll();  // for every core's masks to reach the workspace
      const uint32_t newly_kept =
          Min(sweep_.Run(pairs_.spare(), round.masks, cores_, round.boxes), tiling_.max_kept - kept);
      if (core_ == 0) {
        sweep_.StoreIndices(pairs_.spare(), pairs_.ramp(), keep[kept], newly_kept, round.first, round.boxes);
      }
      kept += newly_kept;
      RemoveDropped(round);
    }
    Finish(keep, count, kept);
  }

 private:
  struct Round {
    uint32_t first;
    uint32_t boxes;
    uint32_t share_first;  // Counted within the round.
    uint32_t share;
    RoundMasks masks;
  };

  __aicore__ inline uint64_t ListsStart() const {
    return 2 * tiling_.round_mask_words + core_ * tiling_.list_words;
  }

  // A core may publish the next round's masks while another still reads this round's. So the rounds use two
  // places in turn.
  __aicore__ inline Round RoundOf(uint32_t number) const {
    const uint32_t first = number * tiling_.round_boxes,
                   boxes = Min(tiling_.round_boxes, tiling_.boxes - first);
    const uint32_t share_first = Min(core_ * tiling_.share, boxes);
    const AscendC::GlobalTensor<uint32_t> masks = workspace_[number % 2 * tiling_.round_mask_words];
    return {first,
            boxes,
            share_first,
            Min(tiling_.share, boxes - share_first),
            {masks, masks[cores_ * kMaskFloats]}};
  }

  // Starts to store `count` boxes of the share, from number `first` on, after this core's kept boxes.
  __aicore__ inline void StoreAfterKept(uint32_t first, uint32_t count) const {
    boxes_.Store(own_kept_, first, count);
    if (tiling_.has_labels) labels_.Store(own_kept_, first, count);
  }

  __aicore__ inline void AppendShare(const Round& round) const {
    WaitFor<HardEvent::MTE3_MTE2>();  // for the previous round's kept boxes to reach the lists
    if (round.share == 0) return;
    boxes_.Stage(round.first + round.share_first, round.share);
    if (tiling_.has_labels) labels_.Stage(round.first + round.share_first, round.share);
    WaitFor<HardEvent::MTE2_MTE3>();  // for the share to arrive in UB
    StoreAfterKept(0, round.share);
    WaitFor<HardEvent::MTE3_MTE2>();  // for it to reach the lists, where Load reads it
  }

  __aicore__ inline void RemoveDropped(const Round& round) {
    WaitFor<HardEvent::MTE2_MTE3>();  // for this round's loads from the lists, before they are overwritten
    for (uint32_t box = 0; box < round.share; ++box) {
      if (!sweep_.Keeps(round.share_first + box)) continue;
      StoreAfterKept(box, 1);
      ++own_kept_;
    }
  }

  // Goes through the list from its end, so that the first block holds the whole share.
  __aicore__ inline void PublishMasks(const Round& round) {
    const BoxMasks dropped(own_.dropped_mask);
    dropped.Clear(1);
    uint32_t undecided = round.share;
    for (uint32_t end = own_kept_ + round.share; end > 0; undecided = 0) {
      const uint32_t rows = Min(end, kRoundRows), kept_rows = rows - undecided;
      end -= rows;
      pairs_.Load(boxes_.list(), end, boxes_.input(), round.first, PairBlock{1, rows, round.boxes, false});
      drops_.Find(rows);
      if (tiling_.has_labels) {
        drops_.KeepEqualLabels(labels_.list()[kLabelWords * uint64_t{end}], rows,
                               labels_.input()[kLabelWords * uint64_t{round.first}], round.boxes);
      }
      const BoxMasks& masks = drops_.masks();
      if (undecided > 0) {
        StoreMasks(round.masks.of_boxes[round.share_first * kMaskFloats], masks.From(kept_rows), undecided);
      }
      masks.ReduceOr(kept_rows);
      if (kept_rows > 0) dropped.Or(masks);
    }
    StoreMasks(round.masks.of_cores[core_ * kMaskFloats], dropped, 1);
  }

  __aicore__ static inline void StoreMasks(const AscendC::GlobalTensor<uint32_t>& place,
                                           const BoxMasks& masks, uint32_t count) {
    WaitFor<HardEvent::V_MTE3>();  // for the masks; the vector unit has already waited for the scalar unit
    CopyOut(place, masks.Bits<uint32_t>(), count * kMaskFloats);
    WaitFor<HardEvent::MTE3_V>();  // for them to leave UB, before they are cleared
  }

  // Stores the count, and -1 in the unused rest of `keep`.
  __aicore__ inline void Finish(const AscendC::GlobalTensor<int64_t>& keep,
                                const AscendC::GlobalTensor<int64_t>& count, uint32_t kept) const {
    const IndexScratch scratch(pairs_.spare());
    AscendC::Duplicate(As<int32_t>(scratch.wide_indices), -1, 2 * kRoundBoxes);
    WaitFor<HardEvent::V_S>();  // for earlier work to leave the arena
    scratch.count.SetValue(0, kept);
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the indices of -1
    WaitFor<HardEvent::S_MTE3>();  // for the scalar unit to write the count
    if (core_ == 0) CopyOut(count, scratch.count, 1);
    for (uint32_t first = kept + core_ * kRoundBoxes; first < tiling_.max_kept;
         first += cores_ * kRoundBoxes) {
      CopyOut(keep[first], scratch.wide_indices, Min(kRoundBoxes, tiling_.max_kept - first));
    }
  }

  const NmsRotatedTiling& tiling_;
  const uint32_t core_;
  const uint32_t cores_;
  const AscendC::GlobalTensor<uint32_t> workspace_;
  PairsFor<Formula> pairs_;
  const NmsScratch own_;
  const DropMasks<Formula> drops_;
  const GreedySweep sweep_;
  const KeptList<int32_t> labels_;
  const KeptList<float> boxes_;
  uint32_t own_kept_ = 0;
};

}  // namespace cannery
