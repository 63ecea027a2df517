// ascend310p can neither sort tiles nor add integers atomically. Each core increments counters in UB and
// leaves its histogram in workspace, where the cores add them up.
#pragma once

#include "keys.h"

namespace cannery::histc {

__aicore__ inline void SaveCounts(const Core& core, uint32_t first_bin, const Words& counts, uint32_t bins) {
  WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the counts
  AscendC::DataCopy(core.WorkspaceOf(AscendC::GetBlockIdx())[first_bin], counts, RoundUp(bins, kBlockLanes));
  WaitFor<HardEvent::MTE3_V>();  // for the store to finish, before its source is used again
}

__aicore__ inline void SumSavedCounts(Core& core) {
  const uint32_t cores = AscendC::GetBlockNum(), all_bins = core.tiling().bins;
  const Words sums = WorkTiles<int32_t>(core.scratch()).odd;
  core.SyncCores();  // for every core to save its counts
  for (uint32_t first = AscendC::GetBlockIdx() * kTile; first < all_bins; first += cores * kTile) {
    const uint32_t bins = Min(kTile, all_bins - first), words = RoundUp(bins, kBlockLanes);
    AscendC::Duplicate(sums, 0, words);
    for (uint32_t other = 0; other < cores; ++other) {
      Words saved = core.input().AllocTensor<int32_t>();
      AscendC::DataCopy(saved, core.WorkspaceOf(other)[first], words);
      core.input().EnQue(saved);
      saved = core.input().DeQue<int32_t>();
      AscendC::Add(sums, sums, saved, words);
      core.input().FreeTensor(saved);
    }
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the sums
    CopyOut(core.counts()[first], sums, bins);
    WaitFor<HardEvent::MTE3_V>();  // for the store to finish, before the sums are cleared
  }
}

// Each lane has its own copy of the histogram, a column, so that no two lanes scatter to one counter.
class ColumnCounter {
 public:
  __aicore__ inline explicit ColumnCounter(Core& core)
      : core_(core),
        counters_(CounterScratch(core.arena()).counters),
        columns_(core.tiling().columns),
        column_words_(core.tiling().row_words) {
    AscendC::Duplicate(counters_, 0, columns_ * column_words_);
  }

  // Counts the keys in Scratch::keys. `count` is a multiple of the number of columns.
  __aicore__ inline void Add(uint32_t count) const {
    const WorkTiles<int32_t> work(core_.scratch());
    const Words offsets = core_.scratch().keys, starts = work.odd, counts = work.even;
    // Each column begins with an extra block, in which the skipped keys are counted.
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
    SumRows(counters_, columns_, column_words_);
    SaveCounts(core_, 0, counters_[kBlockLanes], core_.tiling().bins);
  }

 private:
  const Core& core_;
  Words counters_;
  uint32_t columns_, column_words_;
};

// Each pass over the values counts one window of bins. The vector unit marks the window's keys, and the
// scalar unit counts them.
class ScalarCounter {
 public:
  __aicore__ inline explicit ScalarCounter(Core& core)
      : core_(core), counters_(CounterScratch(core.arena()).counters) {}

  __aicore__ inline void Start(uint32_t first_bin) {
    first_bin_ = first_bin;
    bins_ = Min(kCounterWords, core_.tiling().bins - first_bin);
    AscendC::Duplicate(counters_, 0, RoundUp(bins_, kBlockLanes));
  }

  // Counts the keys in Scratch::keys. `count` is a multiple of kRepeatLanes.
  __aicore__ inline void Add(uint32_t count) const {
    const Words bins = core_.scratch().keys;
    const auto as_floats = WorkTiles<float>(core_.scratch()).odd;
    AscendC::Adds(bins, bins, -kFirstKey - static_cast<int32_t>(first_bin_), count);
    AscendC::Cast(as_floats, bins, kIntegerToFloat, count);
    MarkInRange(core_.scratch(), as_floats, 0.0f, ToFloat(bins_ - 1), count);
    WaitFor<HardEvent::V_S>();  // for the vector unit to write the bins and their marks
    const auto marks = As<uint64_t>(core_.scratch().in_range);
    for (uint32_t at = 0; at < count; at += kRepeatLanes) {
      for (uint64_t left = marks.GetValue(at / kRepeatLanes); left != 0; left &= left - 1) {
        const auto bin = static_cast<uint32_t>(bins.GetValue(at + AscendC::ScalarGetSFFValue<1>(left)));
        counters_.SetValue(bin, counters_.GetValue(bin) + 1);
      }
    }
    WaitFor<HardEvent::S_V>();  // for the counting to finish, before the tiles are used again
  }

  __aicore__ inline void Finish() const { SaveCounts(core_, first_bin_, counters_, bins_); }

 private:
  const Core& core_;
  Words counters_;
  uint32_t first_bin_ = 0, bins_ = 0;
};

template <class T>
__aicore__ inline void CountInColumns(Core& core, Keys<T>& keys) {
  const ColumnCounter counter(core);
  for (keys.Start(kTile); keys.HasNext();) counter.Add(keys.Next(core.tiling().columns));
  counter.Finish();
  SumSavedCounts(core);
}

template <class T>
__aicore__ inline void CountOnScalarUnit(Core& core, Keys<T>& keys) {
  ScalarCounter counter(core);
  for (uint32_t first_bin = 0; first_bin < core.tiling().bins; first_bin += kCounterWords) {
    counter.Start(first_bin);
    for (keys.Start(kTile); keys.HasNext();) counter.Add(keys.Next(kRepeatLanes));
    counter.Finish();
  }
  SumSavedCounts(core);
}

}  // namespace cannery::histc
