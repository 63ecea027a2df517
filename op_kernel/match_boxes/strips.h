// A strip is one box of a block's shorter side against a chunk of kRepeatLanes boxes of its longer side.
// Where boxes come in spatial order, as anchors do, few strips hold all the overlaps, and they stay in vector
// form.
#pragma once

#include "../boxes/box_pairs.h"
#include "matches.h"

namespace cannery {

constexpr uint32_t kMaxStrips = 32;

// One strip to a row. For any one chunk or box, they come in rising order.
struct StripList {
  uint32_t count;
  uint32_t stack_count;
  uint16_t box[kMaxStrips];  // Of the shorter side.
  Stack stacks[kMaxStrips];  // The strips of one chunk.
};

class Strips {
 public:
  __aicore__ inline explicit Strips(const BoxPairs& pairs)
      : pairs_(pairs),
        longer_(pairs.boxes().longer()),
        shorter_(pairs.boxes().shorter()),
        chunks_(CeilDiv(longer_.count, kRepeatLanes)),
        words_(chunks_ * CeilDiv(shorter_.count, kRepeatLanes)) {}

  // Finds the strips whose bounds meet, and says whether they are few enough to pay.
  __aicore__ inline bool Find() {
    Arena arena = pairs_.spare();
    const Tile<uint64_t> bits = arena.Take<uint64_t>(kBankLanes);
    MarkNearStrips(arena, As<uint16_t>(bits));
    WaitFor<AscendC::HardEvent::V_S>();  // for the bits
    uint32_t near = 0;
    for (uint32_t word = 0; word < words_; ++word) {
      const uint32_t group = word / chunks_, boxes = Min(shorter_.count - group * kRepeatLanes, kRepeatLanes);
      near_[word] =
          bits.GetValue(group * kMaxChunks + word % chunks_) & (UINT64_MAX >> (kRepeatLanes - boxes));
      near += AscendC::ScalarGetCountOfValue<1>(near_[word]);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the bits to be read, before the arena is used again
    return near * kSparseStripShare <= chunks_ * shorter_.count;
  }

  __aicore__ inline bool Next(StripList& list) {
    const uint32_t most = Capacity();
    list.count = list.stack_count = 0;
    while (list.count < most && word_ < words_) {
      const uint32_t first = list.count, group = word_ / chunks_ * kRepeatLanes;
      uint64_t& near = near_[word_];
      for (; near != 0 && list.count < most; near &= near - 1) {
        list.box[list.count++] = static_cast<uint16_t>(group + AscendC::ScalarGetSFFValue<1>(near));
      }
      if (list.count > first)
        list.stacks[list.stack_count++] = StackOf(first, list.count - first, word_ % chunks_ * kRepeatLanes);
      if (near == 0) ++word_;
    }
    return list.count > 0;
  }

  // A row of `values` for each strip. Also fills `boxes` with list.box.
  __aicore__ inline void Evaluate(const Tile<float>& values, const Tile<int32_t>& boxes,
                                  const StripList& list) const {
    const BoxTable& table = pairs_.table();
    const uint32_t lanes = Capacity() * kRepeatLanes;
    Arena arena = pairs_.spare();
    const GridLanes v(arena.TakeLanes(kOverlapTiles, lanes), list.count);
    const Tile<float> chunks = arena.Take(table.fields() * lanes);
    const Tile<int32_t> offsets = arena.Take<int32_t>(kMaxStrips);
    const Tile<float> picked = arena.Take(table.fields() * kMaxStrips);

    const AscendC::CopyRepeatParams field_by_field(1, 1, lanes / kBlockLanes, table.capacity() / kBlockLanes);
    WaitFor<AscendC::HardEvent::V_S>();  // for the last reader of `boxes`
    for (const Stack* stack = list.stacks; stack < list.stacks + list.stack_count; ++stack) {
      const Tile<float> chunk = table.Field(0, longer_.first + stack->first_box);
      for (uint32_t strip = stack->first_row; strip < stack->first_row + stack->rows; ++strip) {
        boxes.SetValue(strip, static_cast<int32_t>(list.box[strip]));
        AscendC::Copy(chunks[strip * kRepeatLanes], chunk, kWholeRepeat, static_cast<uint8_t>(table.fields()),
                      field_by_field);
      }
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for `boxes`
    AscendC::Muls(offsets, boxes, static_cast<int32_t>(sizeof(float)), static_cast<int32_t>(list.count));
    for (uint32_t field = 0; field < table.fields(); ++field) {
      AscendC::Gather(picked[field * kMaxStrips], table.Field(field, shorter_.first), As<uint32_t>(offsets),
                      0, list.count);
    }
    const Tile<float> blocks = arena.Take(table.fields() * kMaxStrips * kBlockLanes);
    SpreadToBlocks(blocks, picked, table.fields() * kMaxStrips);

    GridOperand a[kMaxBoxFields], b[kMaxBoxFields];
    const bool a_is_longer = pairs_.boxes().RowsAreLonger();
    for (uint32_t field = 0; field < table.fields(); ++field) {
      (a_is_longer ? a : b)[field] = chunks[field * lanes];
      (a_is_longer ? b : a)[field] = PerRow(blocks[field * kMaxStrips * kBlockLanes]);
    }
    pairs_.Overlap()(v, values, BoxOf(a, table.layout()), BoxOf(b, table.layout()));
  }

 private:
  static constexpr uint32_t kMaxChunks = kBlockBoxes / kRepeatLanes;
  static constexpr uint32_t kMaxWords = kMaxChunks * (kBlockShortSide / kRepeatLanes + 1);
  static constexpr uint32_t kSparseStripShare = 4;

  // The chunks' fields and the small buffers come out of what a grid would have for temporaries.
  __aicore__ inline uint32_t Capacity() const {
    constexpr uint32_t kTiles = kOverlapTiles.even + kOverlapTiles.odd;
    const uint32_t lanes = pairs_.tile_lanes() * kTiles / (kTiles + pairs_.table().fields() + 1);
    return Min(lanes / kBankLanes * kBankLanes / kRepeatLanes, kMaxStrips);
  }

  // The outermost bound on one side of each chunk.
  __aicore__ static inline void ReduceChunks(const Tile<float>& outer, const Tile<float>& bounds,
                                             uint32_t side, int32_t lanes, int32_t chunks) {
    constexpr auto kOnlyValue = AscendC::ReduceOrder::ORDER_ONLY_VALUE;
    if (lanes == 0 || chunks == 0) return;
    if (side < kHighX) return AscendC::WholeReduceMin(outer, bounds, lanes, chunks, 1, 1, 8, kOnlyValue);
    AscendC::WholeReduceMax(outer, bounds, lanes, chunks, 1, 1, 8, kOnlyValue);
  }

  // A word for each chunk, with a bit for each of a group of 64 boxes. A group has room for kMaxChunks
  // words.
  __aicore__ inline void MarkNearStrips(Arena arena, const Tile<uint16_t>& bits) const {
    const BoundTiles bounds(arena, pairs_.table(), pairs_.boxes().lanes);
    const Tile<float> outer = arena.Take(kBoundSides * kMaxChunks);
    const Tile<float> blocks = arena.Take(kBoundSides * kMaxChunks * kBlockLanes);
    const uint32_t whole = longer_.count / kRepeatLanes;
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      ReduceChunks(outer[side * kMaxChunks], bounds.From(side, longer_.first), side, kRepeatLanes, whole);
    }
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      ReduceChunks(outer[side * kMaxChunks + whole], bounds.From(side, longer_.first + whole * kRepeatLanes),
                   side, longer_.count % kRepeatLanes, 1);
    }
    SpreadToBlocks(blocks, outer, kBoundSides * kMaxChunks);

    const MeetingBits meeting(arena, bits, kBankLanes);
    const uint32_t groups = words_ / chunks_;
    for (uint32_t group = 0; group < groups; ++group) {
      GridOperand of_chunks[kBoundSides], of_boxes[kBoundSides];
      for (uint32_t side = 0; side < kBoundSides; ++side) {
        of_chunks[side] = PerRow(blocks[side * kMaxChunks * kBlockLanes]);
        of_boxes[side] = PerColumn(bounds.From(side, shorter_.first + group * kRepeatLanes));
      }
      meeting.Compare(group * kMaxChunks, chunks_, of_chunks, of_boxes);
    }
    meeting.Combine(groups * kMaxChunks);
  }

  const BoxPairs& pairs_;
  const BoxRun longer_;
  const BoxRun shorter_;
  const uint32_t chunks_;
  const uint32_t words_;
  uint32_t word_ = 0;
  uint64_t near_[kMaxWords];
};

}  // namespace cannery
