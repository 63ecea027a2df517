// Lists the near pairs of a block, which are those whose bounds meet.
//
// The longer side of the block runs along the lanes, in chunks of kRepeatLanes shapes. A pair's number is
// (chunk * padded length of the shorter side + shape of the shorter side) * kRepeatLanes + lane.
#pragma once

#include "../common/compact.h"
#include "../common/copy.h"
#include "../formulas/box_prepare.h"
#include "bounds_test.h"
#include "finite_shapes.h"
#include "pair_block.h"

namespace cannery {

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
  // With `may_be_dense`, it tests a sample before all that.
  __aicore__ inline uint32_t List(bool may_be_dense) const {
    if (!MarkNearPairs(may_be_dense)) return kTooMany;
    const uint32_t words = KeepNearWords();
    if (words > kMaxNearWords) return kTooMany;
    if (words == 0) return 0;

    const auto place_in_word = As<int16_t>(scratch_.near_mask);
    ordered::Cast(place_in_word, ramp_, AscendC::RoundMode::CAST_NONE, kRepeatLanes);
    AlsoSpreadToBlocks(scratch_.candidates, scratch_.kept_first_pairs, words);
    ordered::Add(scratch_.candidates, scratch_.candidates, place_in_word, 2 * kWholeRepeat,
                 static_cast<uint8_t>(CeilDiv(words, kRepeatBlocks)),
                 AscendC::BinaryRepeatParams(1, 1, 0, 8, 8, 0));
    const uint32_t near =
        Compact(scratch_.near_pairs, scratch_.candidates, scratch_.kept_words, words * kWordPairs);
    return near * kSparseShare > longer_.count * shorter_.count ? kTooMany : near;
  }

  // Notes which shapes of a run are finite, for HideNotFinite.
  __aicore__ inline void FindFinite(const FiniteShapes& finite, ShapeRun run) const {
    ordered::CompareScalar(As<uint8_t>(finite.bits), Bounds(kLowX, run.first), -kPlaneEdge<float>,
                           AscendC::CMPMODE::GT, RoundUp(run.count, kRepeatLanes));
  }

  // Keeps the shapes that are not finite out of the list.
  __aicore__ inline void HideNotFinite(const FiniteShapes& finite, ShapeRun run) const {
    const Tile<float> low = Bounds(kLowX, run.first);
    ordered::Select(low, As<uint8_t>(finite.bits), low, kHiddenLow, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE,
                    run.count);
  }

 private:
  // A low bound above every high one. A shape with it meets nothing.
  static constexpr float kHiddenLow = 1.5f * kPlaneEdge<float>;

  // On ascend910b, a comparison of a row with 64 lanes clashes in the banks half of the time. It never does
  // if the lows of both lie in every second block, and the highs between them.
  static constexpr uint8_t kSpanStride = __NPU_ARCH__ == 2201 ? 2 : 1;

  // One side of the bounds, among the lows and highs of its axis.
  __aicore__ static inline Tile<float> SideOf(const TileArray& spans, uint32_t side) {
    const uint32_t to_highs = kSpanStride == 2 ? kBlockLanes : spans.lanes / 2;
    return spans[side % kAxes][side / kAxes * to_highs];
  }

  // The longer side's bounds, with kSpanStride blocks from one to the next. It does not wait.
  __aicore__ inline Tile<float> LaneBounds(uint32_t side, uint32_t chunks) const {
    if (kSpanStride == 1) return Bounds(side, longer_.first);
    const Tile<float> spaced = SideOf(scratch_.marking.lane_spans, side);
    AscendC::Muls(spaced, Bounds(side, longer_.first), 1.0f, kWholeRepeat, static_cast<uint8_t>(chunks),
                  AscendC::UnaryRepeatParams(kSpanStride, 1, kSpanStride * kRepeatBlocks, kRepeatBlocks));
    return spaced;
  }

  __aicore__ inline Tile<float> Bounds(uint32_t side, uint32_t first) const {
    return scratch_.marking.bounds.sides[side][first];
  }

  __aicore__ inline void HidePadding(ShapeRun run, uint32_t step) const {
    const uint32_t used = run.count % step;
    if (used == 0) return;
    uint64_t padding[2] = {(UINT64_MAX >> (kRepeatLanes - step + used)) << used, 0};
    ordered::Duplicate(Bounds(kLowX, run.first + run.count - used), kHiddenLow, padding, 1, 1, 8);
  }

  // Tests an evenly spread sample of 8 x 64 pairs, so that a dense block need not pay for all its tests.
  __aicore__ inline bool LooksDense(const BoundsTest& test, const GridOperand* per_row) const {
    constexpr uint32_t kRows = 8, kDenseShare = 4, kMinWords = 256;
    if (longer_.count < kRepeatLanes || words_ < kMinWords) return false;
    GridOperand some_rows[kBoundSides], some_lanes[kBoundSides];
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      some_rows[side] = {per_row[side].tile, 0, static_cast<uint8_t>(rows_ / kRows * kSpanStride)};
      some_lanes[side] = {Bounds(side, longer_.first), static_cast<uint8_t>(longer_.count / kRepeatLanes), 0};
    }
    test.Compare(0, kRows, some_rows, some_lanes);
    test.Combine(kRows);
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the sample's mask
    const auto sample = As<uint64_t>(scratch_.near_mask);
    uint32_t near = 0;
    for (uint32_t row = 0; row < kRows; ++row)
      near += AscendC::ScalarGetCountOfValue<1>(sample.GetValue(row));
    return near * kDenseShare > kRows * kRepeatLanes;
  }

  // Fills near_mask, or returns false if the block looks dense.
  __aicore__ inline bool MarkNearPairs(bool may_be_dense) const {
    HidePadding(shorter_, kBlockLanes);
    HidePadding(longer_, kRepeatLanes);
    const uint32_t chunks = CeilDiv(longer_.count, kRepeatLanes);
    GridOperand per_row[kBoundSides], per_lane[kBoundSides];
    WaitForVector();  // for the bounds
    for (uint32_t side = 0; side < kBoundSides; ++side) {
      per_row[side] = {SideOf(scratch_.marking.row_spans, side), 0, kSpanStride};
      AlsoSpreadToBlocks(per_row[side].tile, Bounds(side, shorter_.first), rows_, kSpanStride);
      per_lane[side] = {LaneBounds(side, chunks), kSpanStride, 0};
    }
    const BoundsTest test(scratch_.marking.test);
    if (may_be_dense && LooksDense(test, per_row)) return false;

    WaitForVector();  // for the operands
    for (uint32_t chunk = 0; chunk < chunks; ++chunk) {
      test.AlsoCompare(chunk * rows_, rows_, per_row, per_lane);
      for (GridOperand& lanes : per_lane) lanes.tile = lanes.tile[kSpanStride * kRepeatLanes];
    }
    test.Combine(chunks * rows_);
    return true;
  }

  // Packs the words of near_mask that are not 0, and the biased numbers of their first pairs.
  __aicore__ inline uint32_t KeepNearWords() const {
    const auto words_as_half = As<half>(scratch_.filter.words_as_half);  // Compare takes no 16-bit integers.
    const Tile<int16_t>&first_pairs = scratch_.filter.first_pairs, &steps = scratch_.filter.steps;
    const Tile<uint16_t>& nonzero_mask = scratch_.filter.nonzero_mask;
    const uint32_t padded = RoundUp(words_, 2 * kRepeatLanes);
    constexpr int32_t kRamp = kBlockShapes;

    ordered::Cast(steps, ramp_, AscendC::RoundMode::CAST_NONE, kRamp);
    AscendC::Cast(words_as_half, As<int16_t>(scratch_.near_mask), kIntegerToFloat, padded);
    ordered::Muls(steps, steps, static_cast<int16_t>(kWordPairs), kRamp);
    AscendC::CompareScalar(As<uint8_t>(nonzero_mask), words_as_half, static_cast<half>(0.0f),
                           AscendC::CMPMODE::NE, padded);
    WaitForVector();  // for the steps
    for (int32_t word = 0; word < static_cast<int32_t>(padded); word += kRamp) {
      AscendC::Adds(first_pairs[word], steps,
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
