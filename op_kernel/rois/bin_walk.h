// Walks a core's share of the bins, for RoIAlign and its gradient alike.
#pragma once

#include "../formulas/roi_samples.h"
#include "roi_tiling.h"

namespace cannery {

// The channels that one pass over the bins handles.
struct ChannelSlice {
  uint32_t first, count;
};

// For each slice of the channels: worker.Begin(slice, first_bin, end_bin); then for each bin in order,
// worker(sample) for its samples and worker.EndBin(valid); then worker.End().
template <class Worker>
__aicore__ inline void WalkBins(const RoiTiling& plan, GM_ADDR rois, const Tile<float>& roi_tile,
                                Worker& worker) {
  const RoiOptions<float>& options = plan.options;
  const uint64_t all_rows = uint64_t{plan.rois} * options.rows, core = AscendC::GetBlockIdx();
  const uint64_t first_row = all_rows * core / AscendC::GetBlockNum();
  const uint64_t end_row = all_rows * (core + 1) / AscendC::GetBlockNum();
  const uint64_t first_roi = first_row / options.rows, end_roi = CeilDiv(end_row, options.rows);
  for (uint32_t channel = 0; channel < plan.channels && first_row < end_row; channel += plan.slice_channels) {
    worker.Begin({channel, Min(plan.slice_channels, plan.channels - channel)}, first_row * options.columns,
                 end_row * options.columns);
    for (uint64_t roi = first_roi; roi < end_roi; ++roi) {
      const uint32_t place = (roi - first_roi) % RoiScratch::kRois;
      if (place == 0) {
        const uint32_t count = ChunkLength(RoiScratch::kRois, end_roi - roi);
        CopyIn(roi_tile, GlobalAt<float>(rois)[roi * kRoiColumns], count * kRoiColumns);
        WaitFor<AscendC::HardEvent::MTE2_S>();  // for the RoIs
      }
      float values[kRoiColumns];
      for (uint32_t i = 0; i < kRoiColumns; ++i) values[i] = roi_tile.GetValue(place * kRoiColumns + i);
      const RoiSamples<float> samples(options, values);
      const uint64_t top = roi * options.rows;
      const auto end = static_cast<int32_t>(Min<uint64_t>(end_row - top, options.rows));
      for (auto row = static_cast<int32_t>(Max(first_row, top) - top); row < end; ++row) {
        for (int32_t column = 0; column < options.columns; ++column) {
          samples.ForEachInBin(row, column, worker);
          worker.EndBin(samples.valid());
        }
      }
    }
    worker.End();
  }
}

// Moves the four corners of samples between a feature map and the ring in UB.
class CornerRing {
 public:
  __aicore__ inline CornerRing(const RoiTiling& plan, GM_ADDR map, const Tile<float>& corners)
      : map_(GlobalAt<float>(map)),
        corners_(corners),
        channels_(plan.channels),
        pitch_(plan.pitch()),
        right_(uint64_t{plan.channels} * PixelsToRight(plan.options)),
        down_(uint64_t{plan.channels} * PixelsDown(plan.options)) {}

  __aicore__ inline void Choose(ChannelSlice slice) {
    first_channel_ = slice.first;
    // Whole pixels that fill their blocks lie in UB as they do in the map, so one copy takes both rows.
    is_packed_ = pitch_ == channels_ && right_ != 0;
    rows_ = is_packed_ ? Rows{2, 2 * pitch_, down_, 2 * pitch_} : Rows{2, slice.count, right_, pitch_};
  }

  __aicore__ inline Tile<float> Corner(uint32_t slot, uint32_t corner) const {
    return corners_[(slot * kCorners + corner) * pitch_];
  }

  __aicore__ inline void Load(uint32_t slot, int64_t pixel) const {
    const uint64_t top = pixel * channels_ + first_channel_;
    CopyRowsIn(Corner(slot, 0), map_[top], rows_);
    if (!is_packed_) CopyRowsIn(Corner(slot, 2), map_[top + down_], rows_);
  }

  __aicore__ inline void Store(uint32_t slot, int64_t pixel) const {
    const uint64_t top = pixel * channels_ + first_channel_;
    CopyRowsOut(map_[top], Corner(slot, 0), rows_);
    if (!is_packed_) CopyRowsOut(map_[top + down_], Corner(slot, 2), rows_);
  }

 private:
  const AscendC::GlobalTensor<float> map_;
  const Tile<float> corners_;
  const uint32_t channels_, pitch_;
  const uint64_t right_, down_;  // From a pixel to its neighbours, in floats.
  uint32_t first_channel_ = 0;
  bool is_packed_ = false;
  Rows rows_ = {};
};

}  // namespace cannery
