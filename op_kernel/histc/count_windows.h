// More bins than UB holds: sorted tiles go to workspace, with the places where each window of bins starts.
// Then, window by window, the tiles' pieces are collected and counted like a small histogram.
#pragma once

#include "count_sorted.h"

namespace cannery::histc {

class WindowCounter {
 public:
  __aicore__ inline explicit WindowCounter(Core& core)
      : core_(core),
        window_(core),
        places_(core.Allocate(kBatchTiles * kBlockLanes)),
        kept_(core.WorkspaceOf(AscendC::GetBlockIdx())),
        windows_(CeilDiv(core.tiling().bins, kWindowBins)) {}

  // At most kBatchTiles before each Finish.
  __aicore__ inline void Add(const SortedTile& tile) {
    const GlobalWords kept = kept_[tiles_++ * core_.tiling().row_words];
    const Words places = tile.CountAtLeast(kFirstKey, kWindowBins, windows_ + 1), keys = tile.Spare(1);
    // Adding each record's zero to its key packs the keys. Pieces are read in whole blocks, hence the
    // padding.
    AscendC::PairReduceSum(As<float>(keys), As<float>(tile.Records()), tile.count() / kSortGroup,
                           kRepeatLanes, 1, 1, 8);
    AscendC::Duplicate(keys[tile.count()], kSkippedKey, kBlockLanes);
    WaitFor<HardEvent::V_MTE3>();  // for keys and places
    AscendC::DataCopy(kept, keys, tile.count() + kBlockLanes);
    AscendC::DataCopy(kept[kKeptTileWords], places, RoundUp(windows_ + 1, kBlockLanes));
    WaitFor<HardEvent::MTE3_V>();  // for the stores, before the slots are reused
  }

  // Counts the tiles added so far. The input queue must be idle.
  __aicore__ inline void Finish() {
    WaitFor<HardEvent::MTE3_MTE2>();  // for the kept tiles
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
    WaitFor<HardEvent::S_MTE2>();  // for the reads of the last window's places
    CopyRowsIn(places_, kept_[kKeptTileWords + window], Rows{tiles_, 2, stride, kBlockLanes});
    WaitFor<HardEvent::MTE2_S>();  // for the places
    for (uint32_t tile = 0; tile < tiles_; ++tile) {
      const auto end = static_cast<uint32_t>(places_.GetValue(tile * kBlockLanes));
      for (auto at = static_cast<uint32_t>(places_.GetValue(tile * kBlockLanes + 1)); at < end;) {
        if (collected_ == 0) pieces_ = core_.input().AllocTensor<int32_t>();
        const uint32_t length = Min(RoundUp(end - at, kBlockLanes), kSortTile - collected_);
        AscendC::DataCopy(pieces_[collected_], kept_[tile * stride + at], length);
        at += length;
        collected_ += length;
        if (collected_ == kSortTile) CountCollected();
      }
    }
    if (collected_ > 0) CountCollected();
  }

  __aicore__ inline void CountCollected() {
    core_.input().EnQue(pieces_);
    pieces_ = core_.input().DeQue<int32_t>();
    const uint32_t padded = RoundUp(collected_, kSortGroup);
    if (padded > collected_) AscendC::Duplicate(pieces_[collected_], kSkippedKey, padded - collected_);
    SortedTile tile(core_, pieces_, padded);
    core_.input().FreeTensor(pieces_);
    collected_ = 0;
    tile.Merge();
    window_.Add(tile);
  }

  Core& core_;
  SortedCounter window_;
  Words places_;  // a block for each tile: where the window ends, and where it starts
  Words pieces_;
  GlobalWords kept_;
  uint32_t windows_, tiles_ = 0, collected_ = 0;
};

template <class T>
__aicore__ inline void CountInWindows(Core& core, Keys<T>& keys) {
  WindowCounter counter(core);
  for (uint32_t batch = 0; keys.Start(kSortTile, batch, kBatchTiles); ++batch) {
    while (keys.AreLeft()) counter.Add(SortKeys(core, keys.Next(kSortGroup)));
    counter.Finish();
  }
}

}  // namespace cannery::histc
