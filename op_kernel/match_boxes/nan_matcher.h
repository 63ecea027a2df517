// Matches the boxes of a block that are not finite, and turns them into boxes of no area. Batched detectors
// pad their lists with NaN, and such a box would otherwise be measured against every other.
//
// It gives NaN with every box of its label. So its own match is the first of those, and theirs is the first
// box of its side and label that is not finite.
#pragma once

#include "../boxes/labelled.h"
#include "matches.h"

namespace cannery {

class NanMatcher {
  using HardEvent = AscendC::HardEvent;

 public:
  // The block has one batch. `sizes` is the table's field that is NaN for a box that is not finite.
  __aicore__ inline NanMatcher(const BlockPairs& pairs, const MatchBlock& block, const Tile<float>& sizes,
                               uint32_t label_field)
      : pairs_(pairs),
        block_(block),
        sizes_(sizes),
        label_field_(label_field),
        runs_{pairs.runs().a, pairs.runs().b},
        scratch_(pairs.spare()) {}

  __aicore__ inline void Run() const {
    WaitForVector();  // for the table
    for (uint32_t side = 0; side < kSides; ++side) {
      const Tile<float> sizes = sizes_[runs_[side].first];
      AscendC::Compare(BitsOf(scratch_.done_mask, side), sizes, sizes, AscendC::CMPMODE::EQ, LanesOf(side));
    }
    uint32_t lane = NextLane();
    if (lane == kNone) return;
    for (; lane != kNone; lane = NextLane()) MatchLabelOf(lane);
    RemoveAreas();
  }

 private:
  static constexpr uint32_t kSides = 2, kNone = UINT32_MAX;

  __aicore__ inline uint32_t LanesOf(uint32_t side) const { return RoundUp(runs_[side].count, kRepeatLanes); }

  __aicore__ static inline Tile<uint8_t> BitsOf(const Tile<uint16_t>& mask, uint32_t side) {
    return As<uint8_t>(mask)[side * kBlockShapes / 8];
  }

  // The first box of a side whose bit is as wanted.
  __aicore__ inline uint32_t First(const Tile<uint16_t>& mask, uint32_t side, bool set) const {
    const Tile<uint64_t> words = As<uint64_t>(BitsOf(mask, side));
    for (uint32_t first = 0; first < runs_[side].count; first += kRepeatLanes) {
      const uint64_t word = words.GetValue(first / kRepeatLanes), wanted = set ? word : ~word;
      if (wanted == 0) continue;
      const uint32_t box = first + AscendC::ScalarGetSFFValue<1>(wanted);
      return box < runs_[side].count ? box : kNone;
    }
    return kNone;
  }

  // The table's lane of a box that is not finite, and whose label is not yet done.
  __aicore__ inline uint32_t NextLane() const {
    WaitFor<HardEvent::V_S>();  // for the vector unit to write the mask
    for (uint32_t side = 0; side < kSides; ++side) {
      const uint32_t box = First(scratch_.done_mask, side, false);
      if (box != kNone) return runs_[side].first + box;
    }
    return kNone;
  }

  __aicore__ inline void MarkLabelOf(uint32_t lane) const {
    ordered::Duplicate(scratch_.label_mask, uint16_t{UINT16_MAX}, 2 * NanScratch::kMaskFloats);
    if (label_field_ == 0) return;
    TileLanes v = scratch_.temporaries;
    v.set_count(pairs_.runs().lanes);
    const Tile<float> differences[kLabelWords] = {v.Even(), v.Odd()};
    for (uint32_t word = 0; word < kLabelWords; ++word) {
      const Tile<int32_t> words = As<int32_t>(pairs_.table().fields[label_field_ + word]);
      const uint32_t own = words.GetValue(lane);
      AscendC::Adds(As<int32_t>(differences[word]), words, static_cast<int32_t>(0 - own), v.count());
    }
    MergeDifferences(v, differences[0], differences[1]);
    WaitForVector();  // for the differences
    for (uint32_t side = 0; side < kSides; ++side) {
      AscendC::CompareScalar(BitsOf(scratch_.label_mask, side), differences[1][runs_[side].first], 0.0f,
                             AscendC::CMPMODE::EQ, LanesOf(side));
    }
  }

  __aicore__ inline void MatchLabelOf(uint32_t lane) const {
    constexpr int32_t kHalves = 2 * NanScratch::kMaskFloats;
    const Tile<uint16_t>&done = scratch_.done_mask, &of_label = scratch_.label_mask, &nan = scratch_.nan_mask;
    MarkLabelOf(lane);
    ordered::Not(nan, done, kHalves);
    ordered::And(nan, nan, of_label, kHalves);
    AscendC::Or(done, done, of_label, kHalves);
    WaitFor<HardEvent::V_S>();  // for the vector unit to write the masks
    const uint32_t first_nan[kSides] = {First(nan, 0, true), First(nan, 1, true)};
    for (uint32_t side = 0; side < kSides; ++side) {
      if (first_nan[side] != kNone) OfferNan(side, nan, First(of_label, 1 - side, true));
      OfferNan(side, of_label, first_nan[1 - side]);
    }
  }

  // Offers the boxes of `mask` a NaN with box `partner` of the other side, if there is one.
  __aicore__ inline void OfferNan(uint32_t side, const Tile<uint16_t>& mask, uint32_t partner) const {
    if (partner == kNone) return;
    TileLanes v = scratch_.temporaries;
    const uint32_t lanes = LanesOf(side);
    const Matches offers{v.Odd(), As<int32_t>(v.Even())};
    const int32_t first_index = side == 0 ? block_.first_column : block_.first_row;
    ordered::Duplicate(As<uint32_t>(offers.values), kInfinityBits, static_cast<int32_t>(lanes));
    AscendC::Duplicate(offers.indices, first_index + static_cast<int32_t>(partner),
                       static_cast<int32_t>(lanes));
    ordered::Select(offers.values, BitsOf(mask, side), offers.values, 0.0f,
                    AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, lanes);
    MergeMatches(v, side == 0 ? block_.own.rows : block_.own.columns, offers, lanes);
  }

  // Clears all fields of the boxes that are not finite.
  __aicore__ inline void RemoveAreas() const {
    TileLanes v = scratch_.temporaries;
    v.set_count(pairs_.runs().lanes);
    const Tile<float> kept_bits = v.Even();
    const auto finite = v.NewMask();
    v.Equal(finite, sizes_, sizes_);
    AscendC::Duplicate(As<int32_t>(kept_bits), -1, v.count());
    ordered::Select(kept_bits, finite, kept_bits, 0.0f, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, v.count());
    WaitForVector();  // for the bits to keep
    const TileArray& fields = pairs_.table().fields;
    for (uint32_t field = 0; field < fields.count; ++field) {
      const Tile<uint16_t> halves = As<uint16_t>(fields[field]);
      AscendC::And(halves, halves, As<uint16_t>(kept_bits), 2 * v.count());
    }
  }

  const BlockPairs& pairs_;
  const MatchBlock& block_;
  const Tile<float> sizes_;
  const uint32_t label_field_;
  const ShapeRun runs_[kSides];
  const NanScratch scratch_;
};

}  // namespace cannery
