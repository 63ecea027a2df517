// Stores the gradients of boxes, given their columns and their summed derivatives.
#pragma once

#include "pair_grads.h"

namespace cannery {

// One of the two inputs, with its gradient.
struct GradientSide {
  AscendC::GlobalTensor<float> boxes;
  AscendC::GlobalTensor<float> gradients;
  bool is_a;
};

class GradientWriter {
 public:
  // `columns` are the tiles that the boxes are split into.
  __aicore__ inline GradientWriter(const WriterScratch& scratch, const TileArray& columns,
                                   const Tile<int32_t>& ramp, const BoxLayout& layout)
      : scratch_(scratch), columns_(columns), layout_(layout) {
    // Value i of a repeat of boxes is column i % width of box i / width. A product and a shift do the
    // division.
    constexpr int32_t kFractionBits = 16, kBytes = sizeof(float);
    const auto width = static_cast<int32_t>(columns.count),
               count = width * static_cast<int32_t>(kRepeatLanes);
    const auto column_bytes = static_cast<int32_t>(columns.lanes) * kBytes;
    const Tile<int32_t>& box = scratch.box_offsets;
    ordered::Muls(box, ramp, (1 << kFractionBits) / width + 1, count);
    AscendC::Muls(scratch.offsets, ramp, column_bytes, count);
    ordered::ShiftRight(box, box, kFractionBits, count);
    ordered::Muls(scratch.box_offsets, box, kBytes - width * column_bytes, count);
    ordered::Add(scratch.offsets, scratch.offsets, scratch.box_offsets, count);
  }

  // Starts to store the gradients of `count` boxes, from number `first` of the side on. Their columns start
  // at lane `first_lane`, and are overwritten.
  __aicore__ inline void Write(const TileLanes& v, const GradientSide& side, uint64_t first, uint32_t count,
                               uint32_t first_lane, const Tile<float>* sums) const {
    const uint32_t width = Min(columns_.count, BoxShape::kMaxColumns);
    Tile<float> columns[BoxShape::kMaxColumns];
    columns_.List(columns, width, first_lane);
    ColumnGradients(v, columns, sums, side.is_a, layout_);
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the previous gradients to leave `rows`
    WaitForVector();                        // for the gradients
    for (uint32_t box = 0; box < count; box += kRepeatLanes) {
      AscendC::Gather(scratch_.rows[box * width], columns_.all[first_lane], As<uint32_t>(scratch_.offsets),
                      box * sizeof(float), width * kRepeatLanes);
    }
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for the vector unit to fill `rows`
    CopyOut(side.gradients[first * width], scratch_.rows, count * width);
  }

 private:
  const WriterScratch& scratch_;
  const TileArray& columns_;
  const BoxLayout layout_;
};

}  // namespace cannery
