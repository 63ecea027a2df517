// Lists the near pairs of a block, which are those whose bounds meet.
//
// The longer side of the block runs along the lanes, in chunks of kRepeatLanes shapes. A pair's number is
// (chunk * padded length of the shorter side + shape of the shorter side) * kRepeatLanes + lane.
#pragma once

#include "../common/copy.h"
#include "bounds_test.h"
#include "pair_block.h"

namespace cannery {

// Packs those of the first `count` values whose bit of `mask` is set, and returns their number.
template <class T, class Word>
__aicore__ inline uint32_t Compact(const Tile<T>& packed, const Tile<T>& values, const Tile<Word>& mask,
                                   uint32_t count) {
  uint64_t kept = 0;
  ordered::GatherMask(packed, values, mask, true, count, AscendC::GatherMaskParams(1, 1, 8, 8), kept);
  return static_cast<uint32_t>(kept);
}

class PairCull {
 public:
  // The list holds pair numbers plus this, so that they fit signed 16-bit lanes.
  static constexpr int32_t kNumberBias = -static_cast<int32_t>(kBlockPairs / 2);
  static constexpr uint32_t kTooMany = UINT32_MAX;

  // The bounds of the block's shapes must be in `scratch`.
  __aicore__ inline PairCull(const CullScratch& scratch, const Tile<int32_t>& ramp, const BlockRuns& runs)
      : scratch_(scratch),
        ramp_(ramp),
        longer_(runs.longer()),
        shorter_(runs.shorter()),
        rows_(RoundUp(shorter_.count, kBlockLanes)),
        words_(RoundUp(longer_.count, kRepeatLanes) * rows_ / kWordPairs) {}

  // Writes the rising numbers of the near pairs to near_pairs, and returns their count or kTooMany.
  // Compacting is slow, so it first drops whole words of the mask, and then pairs within the remaining words.
  __aicore__ inline uint32_t List() const {
    if (!MarkNearPairs()) return kTooMany;
    const uint32_t words = KeepNearWords();
    if (words > kMaxNearWords) return kTooMany;
    if (words == 0) return 0;

    const auto place_in_word = As<int16_t>(scratch_.near_mask);
    ordered::Cast(place_in_word, ramp_, AscendC::RoundMode::CAST_NONE, kRepeatLanes);
    SpreadToBlocks(scratch_.candidates, scratch_.kept_first_pairs, words);
    ordered::Add(scratch_.candidates, scratch_.candidates, place_in_word, 2 * kWholeRepeat,
                 static_cast<uint8_t>(CeilDiv(words, kRepeatBlocks)),
                 AscendC::BinaryRepeatParams(1, 1, 0, 8, 8, 0));
    const uint32_t near =
        Compact(scratch_.near_pairs, scratch_.candidates, scratch_.kept_words, words * kWordPairs);
    return near * kSparseShare > longer_.count * shorter_.count ? kTooMany : near;
  }

 private:
  __aicore__ inline Tile<float> Bounds(uint32_t side, uint32_t first) const {
    return scratch_.marking.bounds.sides[side][first];
  }

  // Gives the padding after a run a low bound above every high one, so that it meets nothing.
  __aicore__ inline void HidePadding(ShapeRun run, uint32_t step) const {
    const uint32_t used = run.count % step;
    if (used == 0) return;
    uint64_t padding[2] = {(UINT64_MAX >> (kRepeatLanes - step + used)) << used, 0};
    ordered::Duplicate(Bounds(kLowX, run.first + run.count - used), 0x1.8p127f, padding, 1, 1, 8);
  }

  // Tests an evenly spread sample of 8 x 64 pairs, so that a dense block need not pay for all its tests.
  __aicore__ inline bool LooksDense(const BoundsTest& test, const GridOperand* per_row) const {
    constexpr uint32_t kRows = 8, kDenseShare = 4, kMinWords = 256;
    if (longer_.count < kRepeatLanes || words_ < kMinWords) return false;
    GridOperand some_rows[kBoundSides], some_lanes[kBoundSides];
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      some_rows[side] = {per_row[side].tile, 0, static_cast<uint8_t>(rows_ / kRows)};
      some_lanes[side] = {Bounds(side, longer_.first), static_cast<uint8_t>(longer_.count / kRepeatLanes), 0};
    }
    test.Compare(0, kRows, some_rows, some_lanes);
    test.Combine(kRows);
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the sample's mask
    const auto sample = As<uint64_t>(scratch_.near_mask);
    uint32_t near = 0;
    for (uint32_t row = 0; row < kRows; ++row)
      near += AscendC::ScalarGetCountOfValue<1>(sample.GetValue(row));
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read that mask, before it is overwritten
    return near * kDenseShare > kRows * kRepeatLanes;
  }

  // Fills near_mask, or returns false if the block looks dense.
  __aicore__ inline bool MarkNearPairs() const {
    HidePadding(shorter_, kBlockLanes);
    HidePadding(longer_, kRepeatLanes);
    GridOperand per_row[kBoundSides], per_lane[kBoundSides];
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      per_row[side] = PerRow(scratch_.marking.row_bounds[side]);
      SpreadToBlocks(per_row[side].tile, Bounds(side, shorter_.first), rows_);
    }
    const BoundsTest test(scratch_.marking.test);
    if (LooksDense(test, per_row)) return false;

    const uint32_t chunks = CeilDiv(longer_.count, kRepeatLanes);
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
      for (uint32_t side = 0; side < kBoundSides; ++side) {
        per_lane[side] = PerColumn(Bounds(side, longer_.first + chunk * kRepeatLanes));
      }
      test.Compare(chunk * rows_, rows_, per_row, per_lane);
    }
    test.Combine(chunks * rows_);
    return true;
  }

  // Packs the words of near_mask that are not 0, and the biased numbers of their first pairs.
  __aicore__ inline uint32_t KeepNearWords() const {
    const auto words_as_half = As<half>(scratch_.filter.words_as_half);  // Compare takes no 16-bit integers.
    const Tile<int16_t>& first_pairs = scratch_.filter.first_pairs;
    const Tile<uint16_t>& nonzero_mask = scratch_.filter.nonzero_mask;
    const uint32_t padded = RoundUp(words_, 2 * kRepeatLanes);
    constexpr int32_t kRamp = kBlockShapes;

    ordered::Cast(first_pairs, ramp_, AscendC::RoundMode::CAST_NONE, kRamp);
    ordered::Cast(words_as_half, As<int16_t>(scratch_.near_mask), AscendC::RoundMode::CAST_RINT, padded);
    ordered::Muls(first_pairs, first_pairs, static_cast<int16_t>(kWordPairs), kRamp);
    ordered::CompareScalar(As<uint8_t>(nonzero_mask), words_as_half, static_cast<half>(0.0f),
                           AscendC::CMPMODE::NE, padded);
    for (int32_t word = (padded - 1) / kRamp * kRamp; word >= 0; word -= kRamp) {
      ordered::Adds(first_pairs[word], first_pairs,
                    static_cast<int16_t>(word * static_cast<int32_t>(kWordPairs) + kNumberBias), kRamp);
    }
    Compact(scratch_.kept_words, scratch_.near_mask, nonzero_mask, words_);
    return Compact(scratch_.kept_first_pairs, first_pairs, nonzero_mask, words_);
  }

  const CullScratch& scratch_;
  const Tile<int32_t>& ramp_;
  const ShapeRun longer_;
  const ShapeRun shorter_;
  const uint32_t rows_;   // The shorter side with its padding.
  const uint32_t words_;  // The length of near_mask.
};

}  // namespace cannery
