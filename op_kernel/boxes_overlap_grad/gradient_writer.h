// Stores the gradients of boxes, given their columns and their summed rates.
#pragma once

#include "../boxes/box_table.h"
#include "rate_tiles.h"

namespace cannery {

class GradientWriter {
 public:
  // Takes table.columns() * (`lanes` + 2 * kRepeatLanes) floats.
  __aicore__ inline GradientWriter(Arena& arena, const BoxTable& table, uint32_t lanes)
      : table_(table),
        rows_(arena.Take(table.columns() * lanes)),
        offsets_(arena.Take<int32_t>(table.columns() * 2 * kRepeatLanes)) {
    // Value i of a repeat of boxes is column i % width of box i / width.
    constexpr int32_t kFractionBits = 16, kBytes = sizeof(float);
    const auto width = static_cast<int32_t>(table.columns()),
               count = width * static_cast<int32_t>(kRepeatLanes);
    const auto column_bytes = static_cast<int32_t>(table.capacity()) * kBytes;
    const Tile<int32_t> box = offsets_[count];
    AscendC::Muls(box, table.ramp(), (1 << kFractionBits) / width + 1, count);
    AscendC::Muls(offsets_, table.ramp(), column_bytes, count);
    AscendC::ShiftRight(box, box, kFractionBits, count);
    AscendC::Muls(box, box, kBytes - width * column_bytes, count);
    AscendC::Add(offsets_, offsets_, box, count);
  }

  // `columns` are as BoxTable::Split left them, and are overwritten. The store goes on after the call.
  __aicore__ inline void Write(const TileLanes& v, const AscendC::GlobalTensor<float>& gradients,
                               uint64_t first, uint32_t count, Tile<float>* columns, const Tile<float>* sums,
                               bool is_a) const {
    const uint32_t width = table_.columns();
    ColumnGradients(v, columns, sums, is_a, table_.layout());
    WaitFor<AscendC::HardEvent::MTE3_V>();  // for the last gradients to be stored
    for (uint32_t box = 0; box < count; box += kRepeatLanes) {
      AscendC::Gather(rows_[box * width], columns[0], As<uint32_t>(offsets_), box * sizeof(float),
                      width * kRepeatLanes);
    }
    WaitFor<AscendC::HardEvent::V_MTE3>();  // for these
    CopyOut(gradients[first * width], rows_, count * width);
  }

 private:
  const BoxTable& table_;
  const Tile<float> rows_;
  const Tile<int32_t> offsets_;
};

}  // namespace cannery
