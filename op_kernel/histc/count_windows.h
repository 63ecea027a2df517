// Counts more bins than UB holds, in windows of kWindowBins. Sorted tiles are saved in workspace, with the
// position at which each window starts. Then each window's keys are collected from all tiles and counted as a
// small histogram.
#pragma once

#include "count_sorted.h"

namespace cannery::histc {

class WindowCounter {
 public:
  __aicore__ inline WindowCounter(Core& core, const WindowScratch& scratch)
      : core_(core),
        window_(core, scratch.window),
        spans_(scratch.spans),
        saved_(core.WorkspaceOf(AscendC::GetBlockIdx())),
        windows_(CeilDiv(core.tiling().bins, kWindowBins)) {}

  // Call Finish after at most kBatchTiles tiles.
  __aicore__ inline void Add(const SortedTile& tile) {
    const GlobalWords saved = saved_[tiles_++ * core_.tiling().row_words];
    Arena spare = tile.spare();
    const Words positions = tile.CountAtLeast(spare, kFirstKey, kWindowBins, windows_ + 1);
    const Words keys = spare.Take<int32_t>(kSavedKeyWords);
    // Adding each record's zero to its key packs the keys. They are padded, since they are read back in whole
    // blocks.
    AscendC::PairReduceSum(As<float>(keys), As<float>(tile.records()), tile.count() / kSortGroup,
                           kRepeatLanes, 1, 1, 8);
    AscendC::Duplicate(keys[tile.count()], kSkippedKey, kBlockLanes);
    WaitFor<HardEvent::V_MTE3>();  // for the vector unit to write the keys and positions
    AscendC::DataCopy(saved, keys, tile.count() + kBlockLanes);
    AscendC::DataCopy(saved[kSavedKeyWords], positions, RoundUp(windows_ + 1, kBlockLanes));
    WaitFor<HardEvent::MTE3_V>();  // for the stores to finish, before their sources are used again
  }

  // Counts the tiles added so far. The input queue must be idle.
  __aicore__ inline void Finish() {
    WaitFor<HardEvent::MTE3_MTE2>();  // for the tiles to be saved
    for (uint32_t window = 0; window < windows_; ++window) {
      const uint32_t first_bin = window * kWindowBins;
      window_.Start(first_bin, Min(kWindowBins, core_.tiling().bins - first_bin));
      CountWindow(window);
      window_.Finish();
    }
    tiles_ = 0;
    WaitFor<HardEvent::MTE2_MTE3>();  // for the loads, before the next batch overwrites their source
  }

 private:
  __aicore__ inline void CountWindow(uint32_t window) {
    const uint32_t stride = core_.tiling().row_words;
    WaitFor<HardEvent::S_MTE2>();  // for the scalar unit to finish reading the last window's spans
    CopyRowsIn(spans_, saved_[kSavedKeyWords + window], Rows{tiles_, 2, stride, kBlockLanes});
    WaitFor<HardEvent::MTE2_S>();  // for the spans to arrive
    // All are read first. A read between the loads would wait for the sort that they should overlap.
    uint16_t begins[kBatchTiles], ends[kBatchTiles];
    for (uint32_t tile = 0; tile < tiles_; ++tile) {
      ends[tile] = static_cast<uint16_t>(spans_.GetValue(tile * kBlockLanes));
      begins[tile] = static_cast<uint16_t>(spans_.GetValue(tile * kBlockLanes + 1));
    }
    for (uint32_t tile = 0; tile < tiles_; ++tile) {
      for (uint32_t at = begins[tile], end = ends[tile]; at < end;) {
        if (collected_ == 0) collected_keys_ = core_.input().AllocTensor<int32_t>();
        const uint32_t length = Min(RoundUp(end - at, kBlockLanes), kSortTile - collected_);
        AscendC::DataCopy(collected_keys_[collected_], saved_[tile * stride + at], length);
        at += length;
        collected_ += length;
        if (collected_ == kSortTile) CountCollected();
      }
    }
    if (collected_ > 0) CountCollected();
  }

  __aicore__ inline void CountCollected() {
    core_.input().EnQue(collected_keys_);
    collected_keys_ = core_.input().DeQue<int32_t>();
    const uint32_t padded = RoundUp(collected_, kSortGroup);
    if (padded > collected_)
      AscendC::Duplicate(collected_keys_[collected_], kSkippedKey, padded - collected_);
    SortedTile tile(core_, collected_keys_, padded);
    core_.input().FreeTensor(collected_keys_);
    collected_ = 0;
    tile.Merge();
    window_.Add(tile);
  }

  Core& core_;
  SortedCounter window_;
  Words spans_;
  Words collected_keys_;
  GlobalWords saved_;
  uint32_t windows_, tiles_ = 0, collected_ = 0;
};

template <class T>
__aicore__ inline void CountInWindows(Core& core, Keys<T>& keys) {
  WindowCounter counter(core, WindowScratch(core.arena()));
  for (uint32_t batch = 0; keys.Start(kSortTile, batch, kBatchTiles); ++batch) {
    while (keys.HasNext()) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
    counter.Finish();
  }
}

}  // namespace cannery::histc
