// The best matches of one side's boxes, as each region of the other side leaves them in the workspace.
#pragma once

#include "../common/arena.h"
#include "../common/block_walk.h"
#include "../common/pair.h"
#include "../match_boxes_tiling.h"

namespace cannery {

// Until they are finished, matches hold infinity for NaN. No overlap of finite boxes is infinite.
using Matches = Indexed<float, int32_t>;
constexpr uint32_t kInfinityBits = 0x7f800000;
constexpr TileBudget kMergeTiles = {0, 1};

__aicore__ inline Matches TakeMatches(Arena& arena, uint32_t lanes) {
  return {arena.Take(lanes), arena.Take<int32_t>(lanes)};
}

// Keeps in `best` whichever is larger; `later` has the higher indices, so it loses a tie.
__aicore__ inline void MergeMatches(Arena arena, const Matches& best, const Matches& later, uint32_t count) {
  TileLanes v = arena.TakeLanes(kMergeTiles, RoundUp(count, kBankLanes));
  v.set_count(RoundUp(count, kRepeatLanes));
  PairArgExtreme(v, Extreme::kMax, best, best, later);
}

class Partials {
 public:
  __aicore__ inline Partials(GM_ADDR best, GM_ADDR index, GM_ADDR workspace, const PartialMatches& layout,
                             uint64_t batches, const AxisCut& own, const AxisCut& other)
      : best_(GlobalAt<float>(best)),
        index_(GlobalAt<int64_t>(index)),
        values_(GlobalAt<float>(workspace)[layout.first]),
        indices_(GlobalAt<int32_t>(workspace)[layout.first + layout.entries]),
        batches_(batches),
        boxes_(own.length),
        regions_(other.regions),
        step_(layout.step) {}

  // Starts to fill `matches` with what this region has found so far for the block's boxes.
  __aicore__ inline void Resume(const Matches& matches, uint64_t batch, const AxisPlace& own,
                                const AxisPlace& other) const {
    if (other.first == other.region_first)
      return Reset(matches, own.count, static_cast<int32_t>(other.first));
    const uint64_t first = At(batch, other.region, own.first);
    CopyIn(matches.values, values_[first], own.count);
    CopyIn(matches.indices, indices_[first], own.count);
  }

  // The only region's last block knows the final matches. `spare` has two floats for each box.
  __aicore__ inline void Save(const Matches& matches, const Tile<float>& spare, uint64_t batch,
                              const AxisPlace& own, const AxisPlace& other) const {
    if (regions_ == 1 && other.first + other.count == other.region_end) {
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the other side, which may be storing from `spare`
      return Publish(matches, As<int64_t>(spare), batch * boxes_ + own.first, own.count);
    }
    const uint64_t first = At(batch, other.region, own.first);
    CopyOut(values_[first], matches.values, own.count);
    CopyOut(indices_[first], matches.indices, own.count);
  }

  // Merges the regions, unless Save has stored the final matches. Piece `piece` falls to this core; returns
  // the next one that would.
  __aicore__ inline uint64_t Finish(Arena arena, uint64_t piece) const {
    const uint64_t per_batch = regions_ == 1 ? 0 : Pieces(boxes_, step_);
    for (; piece < batches_ * per_batch; piece += AscendC::GetBlockNum()) {
      const uint64_t batch = piece / per_batch, box = piece % per_batch * step_;
      const uint32_t count = Clipped(step_, boxes_ - box);
      Arena rest = arena;
      const Matches merged = MergeRegions(rest, At(batch, 0, box), count);
      Publish(merged, rest.Take<int64_t>(2 * kMergeLanes), batch * boxes_ + box, count);
      WaitFor<AscendC::HardEvent::MTE3_V>();  // for the results to be stored, before the arena is used again
    }
    return piece - batches_ * per_batch;
  }

 private:
  __aicore__ inline void Publish(const Matches& matches, const Tile<int64_t>& wide, uint64_t first,
                                 uint32_t count) const {
    // This turns infinity back into NaN.
    AscendC::Axpy(matches.values, matches.values, 0.0f, static_cast<int32_t>(count));
    AscendC::Cast(wide, matches.indices, AscendC::RoundMode::CAST_NONE, count);
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the results
    CopyOut(best_[first], matches.values, count);
    CopyOut(index_[first], wide, count);
  }

  __aicore__ inline uint64_t At(uint64_t batch, uint32_t region, uint64_t box) const {
    return (batch * regions_ + region) * boxes_ + box;
  }

  __aicore__ static inline void Reset(const Matches& matches, uint32_t count, int32_t index) {
    AscendC::Duplicate(matches.values, 0.0f, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
    AscendC::Duplicate(matches.indices, index, static_cast<int32_t>(RoundUp(count, kRepeatLanes)));
  }

  __aicore__ static inline void CopyEveryOtherRow(const Matches& to, const Matches& from, uint32_t first,
                                                  uint32_t rows, uint32_t pitch) {
    const auto blocks = static_cast<uint16_t>(pitch / kBlockLanes);
    const AscendC::DataCopyParams shape(static_cast<uint16_t>(rows), blocks, blocks, 0);
    AscendC::DataCopy(to.values, from.values[first * pitch], shape);
    AscendC::DataCopy(to.indices, from.indices[first * pitch], shape);
  }

  // A tree of neighbours, in which the earlier region always wins a tie.
  __aicore__ inline Matches MergeRegions(Arena& arena, uint64_t first, uint32_t count) const {
    Matches all = TakeMatches(arena, kMergeLanes);
    if (regions_ == 0) {
      Reset(all, count, -1);
      return all;
    }
    const uint32_t pitch = RoundUp(count, kRepeatLanes);
    const Rows rows{regions_, count, boxes_, pitch};
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the arena's last user
    CopyRowsIn(all.values, values_[first], rows);
    CopyRowsIn(all.indices, indices_[first], rows);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the partial results

    Matches earlier = TakeMatches(arena, kMergeLanes);
    Arena rest = arena;
    rest.SwitchBanks();
    const Matches later = TakeMatches(rest, kMergeLanes / 2);
    for (uint32_t left = regions_; left > 1; left -= left / 2) {
      CopyEveryOtherRow(earlier, all, 0, left - left / 2, pitch);
      CopyEveryOtherRow(later, all, 1, left / 2, pitch);
      MergeMatches(rest, earlier, later, left / 2 * pitch);
      const Matches merged = earlier;
      earlier = all;
      all = merged;
    }
    return all;
  }

  const AscendC::GlobalTensor<float> best_;
  const AscendC::GlobalTensor<int64_t> index_;
  const AscendC::GlobalTensor<float> values_;
  const AscendC::GlobalTensor<int32_t> indices_;
  const uint64_t batches_;
  const uint64_t boxes_;
  const uint32_t regions_;
  const uint32_t step_;
};

}  // namespace cannery
