// The strategy for a block whose longer side is in spatial order, as anchors are. A few strips then hold all
// the overlaps, and each strip is one repeat, so no pair needs a gather.
#pragma once

#include "../boxes/shape_pairs.h"
#include "strip_finder.h"

namespace cannery {

template <class Formula>
class StripMatcher {
  using Shape = typename Formula::ShapeA;

 public:
  __aicore__ inline StripMatcher(const ShapePairs<Shape>& pairs, const Formula& formula,
                                 const MatchBlock& block, uint32_t capacity)
      : pairs_(pairs), formula_(formula), block_(block), capacity_(capacity) {}

  // Returns false, and changes no match, if too many strips are near.
  __aicore__ inline bool Run() const {
    const StripSearchScratch search(pairs_.spare(), pairs_.tiling());
    pairs_.FindBounds(search.bounds);
    StripFinder finder(pairs_.runs());
    if (!finder.Find(search)) return false;
    for (StripList list; finder.Next(list, capacity_);) {
      Evaluate(list);
      Take(list);
    }
    return true;
  }

 private:
  // Copies all fields of a chunk to a strip's row, and does not wait. `chunk` lies in the first field.
  __aicore__ inline void CopyChunk(const TileArray& to, uint32_t strip, const Tile<float>& chunk) const {
    const TileArray& fields = pairs_.table().fields;
    const Tile<float> row = to.all[strip * kRepeatLanes];
    const auto from_blocks = static_cast<uint16_t>(fields.lanes / kBlockLanes),
               to_blocks = static_cast<uint16_t>(to.lanes / kBlockLanes);
#if __NPU_ARCH__ == 2002  // ascend310p has no Copy.
    AscendC::DataCopy(row, chunk,
                      AscendC::DataCopyParams(static_cast<uint16_t>(fields.count), kRepeatBlocks,
                                              static_cast<uint16_t>(from_blocks - kRepeatBlocks),
                                              static_cast<uint16_t>(to_blocks - kRepeatBlocks)));
#else
    AscendC::Copy(row, chunk, kWholeRepeat, static_cast<uint8_t>(fields.count),
                  AscendC::CopyRepeatParams(1, 1, to_blocks, from_blocks));
#endif
  }

  // Gives each strip a row of own.values, and copies list.box to own.strip_boxes.
  __aicore__ inline void Evaluate(const StripList& list) const {
    const StripScratch scratch(pairs_.spare(), pairs_.tiling(), capacity_);
    const TileArray& fields = pairs_.table().fields;
    const BlockRuns& runs = pairs_.runs();
    const Tile<int32_t>& boxes = block_.own.strip_boxes;

    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to finish with the previous list
    WaitForVector();                     // for the same, before its tiles are overwritten
    for (const Stack& stack : list.by_chunk()) {
      const Tile<float> chunk = fields.all[runs.longer().first + stack.first_box];
      for (uint32_t strip = stack.first_row; strip < stack.first_row + stack.rows; ++strip) {
        boxes.SetValue(strip, static_cast<int32_t>(list.box[strip]));
        CopyChunk(scratch.chunk_fields, strip, chunk);
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write this list's boxes
    AscendC::Muls(scratch.box_offsets, boxes, static_cast<int32_t>(sizeof(float)),
                  static_cast<int32_t>(list.count));
    WaitForVector();  // for the offsets
    for (uint32_t field = 0; field < fields.count; ++field) {
      AscendC::Gather(scratch.box_fields[field], fields[field][runs.shorter().first],
                      As<uint32_t>(scratch.box_offsets), 0, list.count);
    }
    SpreadToBlocks(scratch.box_blocks.all, scratch.box_fields.all, fields.count * kMaxStrips);

    GridOperand a[Shape::kMaxFields], b[Shape::kMaxFields];
    GridOperand *longer = runs.RowsAreLonger() ? a : b, *shorter = runs.RowsAreLonger() ? b : a;
    for (uint32_t field = 0; field < fields.count; ++field) {
      longer[field] = scratch.chunk_fields[field];
      shorter[field] = PerRow(scratch.box_blocks[field]);
    }
    Tile<float> values = block_.own.values;
    const Shape& shape = pairs_.a().shape();
    formula_(GridLanes(scratch.temporaries, list.count), values, shape.View(a), shape.View(b));
  }

  // The vector unit improves the matches of the longer side, and the scalar unit those of the shorter.
  __aicore__ inline void Take(const StripList& list) const {
    const MatchScratch& own = block_.own;
    const bool tall = pairs_.runs().RowsAreLonger();
    ordered::WholeReduceMax(own.strip_tops, own.values, kRepeatLanes, static_cast<int32_t>(list.count), 1, 1,
                            8);
    const auto tops_written = static_cast<event_t>(GetTPipePtr()->FetchEventID(AscendC::HardEvent::V_S));
    AscendC::SetFlag<AscendC::HardEvent::V_S>(tops_written);
    ImproveByRows(ColumnTopScratch(pairs_.spare(), pairs_.tiling()), tall ? own.rows : own.columns,
                  pairs_.runs().longer().count, own.values, kRepeatLanes, list.by_chunk(), own.strip_boxes,
                  tall ? block_.first_column : block_.first_row);

    const Matches& of_shorter = tall ? own.columns : own.rows;
    const int32_t first_of_longer = tall ? block_.first_row : block_.first_column;
    // This waits for the tops alone, so that both units work at once.
    AscendC::WaitFlag<AscendC::HardEvent::V_S>(tops_written);
    for (const Stack& stack : list.by_chunk()) {
      for (uint32_t strip = stack.first_row; strip < stack.first_row + stack.rows; ++strip) {
        const uint64_t top = As<uint64_t>(own.strip_tops).GetValue(strip);
        ImproveOne(of_shorter, list.box[strip], static_cast<uint32_t>(top),
                   first_of_longer + stack.first_box + static_cast<int32_t>(top >> 32));
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to write the matches
  }

  const ShapePairs<Shape>& pairs_;
  const Formula& formula_;
  const MatchBlock& block_;
  const uint32_t capacity_;
};

}  // namespace cannery
