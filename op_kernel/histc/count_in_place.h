// ascend310p can neither sort tiles nor add integers atomically. Each core increments counters in UB and
// leaves its histogram in workspace, where the cores add them up.
#pragma once

#include "keys.h"

namespace cannery::histc {

__aicore__ inline void KeepCounts(const Core& core, uint32_t first_bin, const Words& counts, uint32_t bins) {
  WaitFor<HardEvent::V_MTE3>();  // for the counts
  AscendC::DataCopy(core.WorkspaceOf(AscendC::GetBlockIdx())[first_bin], counts, RoundUp(bins, kBlockLanes));
  WaitFor<HardEvent::MTE3_V>();  // for the store, before its source is reused
}

__aicore__ inline void SumKeptCounts(Core& core) {
  const uint32_t cores = AscendC::GetBlockNum(), all_bins = core.tiling().bins;
  const Words sums = core.Slot(1);
  core.MeetOthers();
  for (uint32_t first = AscendC::GetBlockIdx() * kShortSlot; first < all_bins; first += cores * kShortSlot) {
    const uint32_t bins = Min(kShortSlot, all_bins - first), words = RoundUp(bins, kBlockLanes);
    AscendC::Duplicate(sums, 0, words);
    for (uint32_t other = 0; other < cores; ++other) {
      Words kept = core.input().AllocTensor<int32_t>();
      AscendC::DataCopy(kept, core.WorkspaceOf(other)[first], words);
      core.input().EnQue(kept);
      kept = core.input().DeQue<int32_t>();
      AscendC::Add(sums, sums, kept, words);
      core.input().FreeTensor(kept);
    }
    WaitFor<HardEvent::V_MTE3>();  // for the sums
    CopyOut(core.counts()[first], sums, bins);
    WaitFor<HardEvent::MTE3_V>();  // for the store, before the sums are cleared
  }
}

// Each lane has its own copy of the histogram, a column, so that no two lanes scatter to one counter.
class ColumnCounter {
 public:
  __aicore__ inline explicit ColumnCounter(Core& core)
      : core_(core),
        counters_(core.Allocate(kCounterWords)),
        columns_(core.tiling().columns),
        column_words_(core.tiling().row_words) {
    AscendC::Duplicate(counters_, 0, columns_ * column_words_);
  }

  // The keys in slot 2: a multiple of the columns.
  __aicore__ inline void Add(uint32_t count) const {
    const Words offsets = core_.Slot(2), starts = core_.Slot(1), counts = core_.Slot(0);
    // A column begins with a block that skipped keys count in.
    core_.Ramp(starts, kBlockBytes, static_cast<int32_t>(column_words_ * sizeof(int32_t)), columns_);
    for (uint32_t done = columns_; done < count; done *= 2) AscendC::DataCopy(starts[done], starts, done);
    AscendC::Adds(offsets, offsets, -kFirstKey, count);
    AscendC::Muls(offsets, offsets, static_cast<int32_t>(sizeof(int32_t)), count);
    AscendC::Add(offsets, offsets, starts, count);
    for (uint32_t at = 0; at < count; at += columns_) {
      AscendC::Gather(counts, counters_, As<uint32_t>(offsets[at]), 0, columns_);
      AscendC::Adds(counts, counts, 1, columns_);
      AscendC::Scatter(As<uint32_t>(counters_), As<uint32_t>(counts), As<uint32_t>(offsets[at]), 0, columns_);
    }
  }

  __aicore__ inline void Finish() const {
    FoldByHalves(counters_, columns_, column_words_);
    KeepCounts(core_, 0, counters_[kBlockLanes], core_.tiling().bins);
  }

 private:
  const Core& core_;
  Words counters_;
  uint32_t columns_, column_words_;
};

// One window of bins a pass: the vector unit marks the window's keys, the scalar unit counts them.
class ScalarCounter {
 public:
  __aicore__ inline explicit ScalarCounter(Core& core)
      : core_(core), counters_(core.Allocate(kCounterWords)) {}

  __aicore__ inline void Start(uint32_t first_bin) {
    first_bin_ = first_bin;
    bins_ = Min(kCounterWords, core_.tiling().bins - first_bin);
    AscendC::Duplicate(counters_, 0, RoundUp(bins_, kBlockLanes));
  }

  // The keys in slot 2: whole repeats.
  __aicore__ inline void Add(uint32_t count) const {
    const Words bins = core_.Slot(2);
    const auto as_floats = core_.Slot<float>(1);
    AscendC::Adds(bins, bins, -kFirstKey - static_cast<int32_t>(first_bin_), count);
    AscendC::Cast(as_floats, bins, kIntegerToFloat, count);
    MarkBetween(core_, as_floats, 0.0f, ToFloat(bins_ - 1), count);
    WaitFor<HardEvent::V_S>();  // for the bins and their marks
    const auto marks = As<uint64_t>(core_.Mask(0));
    for (uint32_t at = 0; at < count; at += kRepeatLanes) {
      for (uint64_t left = marks.GetValue(at / kRepeatLanes); left != 0; left &= left - 1) {
        const auto bin = static_cast<uint32_t>(bins.GetValue(at + AscendC::ScalarGetSFFValue<1>(left)));
        counters_.SetValue(bin, counters_.GetValue(bin) + 1);
      }
    }
    WaitFor<HardEvent::S_V>();  // for the counting, before the slots are reused
  }

  __aicore__ inline void Finish() const { KeepCounts(core_, first_bin_, counters_, bins_); }

 private:
  const Core& core_;
  Words counters_;
  uint32_t first_bin_ = 0, bins_ = 0;
};

template <class T>
__aicore__ inline void CountInColumns(Core& core, Keys<T>& keys) {
  const ColumnCounter counter(core);
  for (keys.Start(kShortSlot); keys.AreLeft();) counter.Add(keys.Next(core.tiling().columns));
  counter.Finish();
  SumKeptCounts(core);
}

template <class T>
__aicore__ inline void CountOnScalarUnit(Core& core, Keys<T>& keys) {
  ScalarCounter counter(core);
  for (uint32_t first_bin = 0; first_bin < core.tiling().bins; first_bin += kCounterWords) {
    counter.Start(first_bin);
    for (keys.Start(kShortSlot); keys.AreLeft();) counter.Add(keys.Next(kRepeatLanes));
    counter.Finish();
  }
  SumKeptCounts(core);
}

}  // namespace cannery::histc
