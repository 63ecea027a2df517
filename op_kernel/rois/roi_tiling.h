// What RoIAlign and its gradient share. Feature maps are [images, height, width, channels].
#pragma once

#include "../common/arena.h"
#include "../formulas/roi_options.h"

namespace cannery {

constexpr uint32_t kCorners = 4;  // The pixels around a sample.

// The cores share out the rows of bins of all RoIs. Each core makes a pass for each slice of the channels.
struct RoiTiling {
  CANNERY_HOST_DEVICE uint32_t pitch() const { return RoundUp(slice_channels, kBlockLanes); }

  RoiOptions<float> options;
  uint32_t rois;
  uint32_t channels;
  uint32_t slice_channels;
  uint32_t scratch_floats;
};

struct RoiScratch {
  // How many RoIs, samples and bins UB holds at a time.
  static constexpr uint32_t kRois = 32, kSamples = 32, kBins = 16;

  CANNERY_HOST_DEVICE RoiScratch(Arena& arena, uint32_t pitch)
      : rois(arena.Take(kRois * kRoiColumns)),
        corners(arena.Take(kSamples * kCorners * pitch)),
        bins(arena.Take(kBins * pitch)) {}

  Tile<float> rois;
  Tile<float> corners;  // A ring of samples, with `pitch` channels for each corner.
  Tile<float> bins;  // The sums of one bin in the forward pass, and the bins' gradients in the backward pass.
};

}  // namespace cannery
