// Lists the pairs of a block whose bounds meet. All others have an overlap of exactly 0.
//
// The longer side of the block runs along the lanes, in chunks of kRepeatLanes boxes. A pair's number is
// (chunk * padded length of the shorter side + box of the shorter side) * kRepeatLanes + lane.
#pragma once

#include "bound_tiles.h"

namespace cannery {

// Packs the first `count` values whose bit is set, and says how many that are.
template <class T, class Word>
__aicore__ inline uint32_t Compact(const Tile<T>& packed, const Tile<T>& values, const Tile<Word>& bits,
                                   uint32_t count) {
  uint64_t kept = 0;
  AscendC::GatherMask(packed, values, bits, true, count, AscendC::GatherMaskParams(1, 1, 8, 8), kept);
  return static_cast<uint32_t>(kept);
}

class BoxCull {
 public:
  // The list holds pair numbers plus this, so that they fit signed 16-bit lanes.
  static constexpr int32_t kNumberBias = -static_cast<int32_t>(kBlockPairs / 2);
  static constexpr uint32_t kTooMany = UINT32_MAX;

  __aicore__ inline BoxCull(const BoxTable& table, const BlockBoxes& boxes)
      : table_(table),
        table_lanes_(boxes.lanes),
        longer_(boxes.longer()),
        shorter_(boxes.shorter()),
        rows_(RoundUp(shorter_.count, kBlockLanes)),
        words_(RoundUp(longer_.count, kRepeatLanes) * rows_ / kWordPairs) {}

  // Leaves the rising numbers of the near pairs at the start of `arena` (kCullFloats), and returns their
  // count or kTooMany. Compacting is slow, so it is done first on words of 16 bits, then only within the
  // words kept.
  __aicore__ inline uint32_t List(Arena arena) const {
    const Arena below_bits = arena;
    const auto list = arena.Take<int16_t>(kCandidateFloats);
    const auto candidates = arena.Take<int16_t>(kCandidateFloats);
    const auto kept_bits = arena.Take<uint16_t>(kPairBitsFloats);
    const auto kept_starts = arena.Take<int16_t>(kPairBitsFloats);
    const auto bits = arena.Take<uint16_t>(kPairBitsFloats);
    if (!MarkNearPairs(below_bits, bits)) return kTooMany;
    const uint32_t words = KeepNearWords(below_bits, kept_bits, kept_starts, bits);
    if (words > kMaxNearWords) return kTooMany;
    if (words == 0) return 0;

    const auto within_word = As<int16_t>(bits);
    AscendC::Cast(within_word, table_.ramp(), AscendC::RoundMode::CAST_NONE, kRepeatLanes);
    SpreadToBlocks(candidates, kept_starts, words);
    AscendC::Add(candidates, candidates, within_word, 2 * kWholeRepeat, static_cast<uint8_t>((words + 7) / 8),
                 AscendC::BinaryRepeatParams(1, 1, 0, 8, 8, 0));
    const uint32_t near = Compact(list, candidates, kept_bits, words * kWordPairs);
    return near * kSparseShare > longer_.count * shorter_.count ? kTooMany : near;
  }

 private:
  static constexpr uint32_t kWordPairs = 16;

  // Compares 8 rows with 8 blocks of lanes, all evenly spread, so that a dense block need not pay for
  // culling.
  __aicore__ inline bool LooksDense(const MeetingBits& meeting, const Tile<uint64_t>& bits,
                                    const BoundTiles& bounds, const GridOperand* per_row) const {
    constexpr uint32_t kRows = 8, kDenseShare = 4, kMinWords = 256;
    if (longer_.count < kRepeatLanes || words_ < kMinWords) return false;
    GridOperand some_rows[kBoundSides], some_lanes[kBoundSides];
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      some_rows[side] = {per_row[side].tile, 0, static_cast<uint8_t>(rows_ / kRows)};
      some_lanes[side] = {bounds.From(side, longer_.first),
                          static_cast<uint8_t>(longer_.count / kRepeatLanes), 0};
    }
    meeting.Compare(0, kRows, some_rows, some_lanes);
    meeting.Combine(kRows);
    WaitFor<AscendC::HardEvent::V_S>();  // for the sample
    uint32_t near = 0;
    for (uint32_t row = 0; row < kRows; ++row) near += AscendC::ScalarGetCountOfValue<1>(bits.GetValue(row));
    WaitFor<AscendC::HardEvent::S_V>();  // for it to be read, before it is overwritten
    return near * kDenseShare > kRows * kRepeatLanes;
  }

  // Gives up, and says false, if the block looks dense.
  __aicore__ inline bool MarkNearPairs(Arena arena, const Tile<uint16_t>& bits) const {
    const BoundTiles bounds(arena, table_, table_lanes_);
    bounds.HidePadding(shorter_, kBlockLanes);
    bounds.HidePadding(longer_, kRepeatLanes);
    GridOperand per_row[kBoundSides], per_lane[kBoundSides];
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      per_row[side] = PerRow(arena.Take(RoundUp(kBlockShortSide * kBlockLanes, kBankLanes)));
      SpreadToBlocks(per_row[side].tile, bounds.From(side, shorter_.first), rows_);
    }
    const MeetingBits meeting(arena, bits, kPairBitsFloats);
    if (LooksDense(meeting, As<uint64_t>(bits), bounds, per_row)) return false;

    const uint32_t chunks = CeilDiv(longer_.count, kRepeatLanes);
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
      for (uint32_t side = 0; side < kBoundSides; ++side) {
        per_lane[side] = PerColumn(bounds.From(side, longer_.first + chunk * kRepeatLanes));
      }
      meeting.Compare(chunk * rows_, rows_, per_row, per_lane);
    }
    meeting.Combine(chunks * rows_);
    return true;
  }

  // Packs the words that are not 0, and the biased numbers of their first pairs.
  __aicore__ inline uint32_t KeepNearWords(Arena arena, const Tile<uint16_t>& kept_bits,
                                           const Tile<int16_t>& kept_starts,
                                           const Tile<uint16_t>& bits) const {
    const auto as_half = arena.Take<half>(kPairBitsFloats);
    const auto starts = arena.Take<int16_t>(kPairBitsFloats);
    const auto nonzero = arena.Take<uint16_t>(kPairBitsFloats / kWordPairs);
    const uint32_t padded = RoundUp(words_, 2 * kRepeatLanes);
    constexpr int32_t kRamp = kBlockBoxes;

    AscendC::Cast(starts, table_.ramp(), AscendC::RoundMode::CAST_NONE, kRamp);
    AscendC::Cast(as_half, As<int16_t>(bits), AscendC::RoundMode::CAST_RINT, padded);
    AscendC::Muls(starts, starts, static_cast<int16_t>(kWordPairs), kRamp);
    AscendC::CompareScalar(As<uint8_t>(nonzero), as_half, static_cast<half>(0.0f), AscendC::CMPMODE::NE,
                           padded);
    for (int32_t word = (padded - 1) / kRamp * kRamp; word >= 0; word -= kRamp) {
      AscendC::Adds(starts[word], starts,
                    static_cast<int16_t>(word * static_cast<int32_t>(kWordPairs) + kNumberBias), kRamp);
    }
    Compact(kept_bits, bits, nonzero, words_);
    return Compact(kept_starts, starts, nonzero, words_);
  }

  const BoxTable& table_;
  uint32_t table_lanes_;
  BoxRun longer_;
  BoxRun shorter_;
  uint32_t rows_;
  uint32_t words_;
};

}  // namespace cannery
