// Prepared boxes in UB, one tile for each field.
#pragma once

#include "../common/arena.h"
#include "../common/copy.h"
#include "../common/ramp.h"
#include "../formulas/box_prepare.h"
#include "box_budget.h"

namespace cannery {

// Names the fields that a layout uses, which are stored without gaps.
template <class Field>
__aicore__ inline Box<Field> BoxOf(const Field* fields, const BoxLayout& layout) {
  const Field* residue = layout.corners ? fields + kFootprintFields : fields;
  const Field* height = layout.volume ? fields + kFootprintFields + (layout.corners ? 2 : 0) : fields;
  return {{fields[0], fields[1]},
          {residue[0], residue[1]},
          {fields[2], fields[3]},
          {fields[4], fields[5]},
          fields[6],
          height[0],
          height[1]};
}

// Consecutive boxes of a table.
struct BoxRun {
  uint32_t first;
  uint32_t count;
};

// Where the boxes of a block of pairs lie in a table. The longer run is padded to whole repeats with empty
// boxes.
struct BlockBoxes {
  __aicore__ inline BlockBoxes() {}
  __aicore__ inline BlockBoxes(uint32_t a_count, uint32_t b_count)
      : a{0, a_count},
        b{RoundUp(a_count, a_count > b_count ? kRepeatLanes : kBlockLanes), b_count},
        lanes(RoundUp(b.first + RoundUp(b_count, kRepeatLanes), kRepeatLanes)) {}

  __aicore__ inline bool RowsAreLonger() const { return a.count > b.count; }
  __aicore__ inline BoxRun longer() const { return RowsAreLonger() ? a : b; }
  __aicore__ inline BoxRun shorter() const { return RowsAreLonger() ? b : a; }

  BoxRun a;
  BoxRun b;
  uint32_t lanes;
};

class BoxTable {
 public:
  __aicore__ inline BoxTable() {}

  // Takes `fields` tiles of `capacity` lanes, a ramp that is no shorter, and kBankLanes more. Both lengths
  // are multiples of kBankLanes.
  __aicore__ inline BoxTable(Arena& arena, const BoxLayout& layout, uint32_t fields, uint32_t capacity,
                             uint32_t ramp_lanes)
      : layout_(layout), fields_(fields), capacity_(capacity) {
    ramp_ = arena.Take<int32_t>(ramp_lanes);
    arena.SwitchBanks();  // Most of the preparation reads a field and an even temporary.
    storage_ = arena.Take(fields * capacity);
    arena.SwitchBanks();
    FillRamp(ramp_, ramp_lanes);
  }

  __aicore__ inline const BoxLayout& layout() const { return layout_; }
  __aicore__ inline uint32_t fields() const { return fields_; }
  __aicore__ inline uint32_t capacity() const { return capacity_; }
  __aicore__ inline uint32_t columns() const { return layout_.has_z ? 7 : 5; }
  __aicore__ inline const Tile<int32_t>& ramp() const { return ramp_; }

  __aicore__ inline Tile<float> Field(uint32_t field, uint32_t first) const {
    return storage_[field * capacity_ + first];
  }

  // The boxes from `first` on, which is a multiple of kBlockLanes.
  __aicore__ inline Box<Tile<float>> From(uint32_t first) const {
    Tile<float> tiles[kMaxBoxFields];
    for (uint32_t field = 0; field < fields_; ++field) tiles[field] = Field(field, first);
    return BoxOf(tiles, layout_);
  }

  // Starts the copy of `count` boxes, from box `source` on, to where Prepare will find the table's box
  // `first`.
  __aicore__ inline void Fetch(const Tile<float>& raw, uint32_t first,
                               const AscendC::GlobalTensor<float>& boxes, uint64_t source,
                               uint32_t count) const {
    // The last block is filled with zeros, since its padding is compared like any box.
    const uint32_t floats = count * columns();
    const auto padding = static_cast<uint8_t>(RoundUp(floats, kBlockLanes) - floats);
    AscendC::DataCopyPad(raw[first * columns()], boxes[source * columns()],
                         AscendC::DataCopyExtParams(1, floats * sizeof(float), 0, 0, 0),
                         AscendC::DataCopyPadExtParams<float>(true, 0, padding, 0.0f));
  }

  // Takes `count` boxes, a multiple of kRepeatLanes, apart into columns. After that `raw` may be fetched
  // anew.
  __aicore__ inline void Split(Arena& arena, Tile<float>* split, const Tile<float>& raw,
                               uint32_t count) const {
    const Tile<float> all = arena.Take(columns() * capacity_);  // GradientWriter gathers across the columns.
    for (uint32_t column = 0; column < columns(); ++column) split[column] = all[column * capacity_];
    const auto offsets = Arena(arena).Take<int32_t>(capacity_);
    AscendC::Muls(offsets, ramp_, static_cast<int32_t>(columns() * sizeof(float)),
                  static_cast<int32_t>(count));
    for (uint32_t column = 0; column < columns(); ++column) {
      if (layout_.has_z && !layout_.volume && column % 3 == 2) continue;  // A footprint has no use for z.
      AscendC::Gather(split[column], raw, As<uint32_t>(offsets), column * sizeof(float), count);
    }
  }

  __aicore__ inline void Prepare(Arena arena, const Tile<float>* split, uint32_t count) const {
    TileLanes v = arena.TakeLanes(kPrepareTiles, capacity_);
    v.set_count(count);
    Box<Tile<float>> boxes = From(0);
    PrepareBox(v, boxes, split, layout_);
  }

 private:
  BoxLayout layout_;
  uint32_t fields_;
  uint32_t capacity_;
  Tile<int32_t> ramp_;
  Tile<float> storage_;
};

}  // namespace cannery
