// For each row of a block of pairs, the mask of the columns that it drops if it is kept.
#pragma once

#include "../boxes/shape_pairs.h"
#include "box_masks.h"

namespace cannery {

// Gives 0 where `iou` is not above the threshold, so that only the other pairs reach the scalar unit as hits.
template <class Formula>
struct AboveThreshold {
  template <class Lanes, class A, class B>
  __aicore__ inline void operator()(Lanes v, Tile<float>& out, const A& a, const B& b) const {
    iou(v, out, a, b);
    const auto above = v.NewMask();
    const auto zero = v.Odd();
    v.GreaterThan(above, out, threshold);
    v.Fill(zero, 0.0f);
    v.Select(out, above, out, zero);
  }

  Formula iou;
  float threshold;
};

template <class Formula>
class DropMasks {
 public:
  __aicore__ inline DropMasks(const NmsScratch& own, PairsFor<Formula>& pairs, const Formula& iou,
                              float threshold)
      : pairs_(pairs), formula_{iou, threshold}, values_(own.values), masks_(own.row_masks) {
    AscendC::Duplicate(values_, 0.0f, static_cast<int32_t>(values_.GetSize()));
  }

  __aicore__ inline const BoxMasks& masks() const { return masks_; }

  // The block must be loaded. The bits after its last column mean nothing.
  __aicore__ inline void Find(uint32_t rows) const {
    masks_.Clear(rows);
    if (pairs_.Cull()) {
      for (PairHits hits; pairs_.NextHits(hits, formula_);) TakeHits(hits);
    } else {
      for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) TakeTile(tile);
    }
  }

  // Clears the bits of the pairs whose labels differ.
  __aicore__ inline void KeepEqualLabels(const AscendC::GlobalTensor<int32_t>& row_labels, uint32_t rows,
                                         const AscendC::GlobalTensor<int32_t>& column_labels,
                                         uint32_t columns) const {
    const LabelScratch scratch(pairs_.spare());
    const BoxMasks equal(scratch.equal_masks);
    AscendC::Duplicate(scratch.column_labels, 0, kLabelWords * kRoundBoxes);
    AscendC::Muls(scratch.offsets, pairs_.ramp(), static_cast<int32_t>(sizeof(int64_t)), kRoundBoxes);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the zeros, and for the formula to leave the arena
    CopyIn(scratch.row_labels, row_labels, kLabelWords * rows);
    CopyIn(scratch.column_labels, column_labels, kLabelWords * columns);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the columns' labels to arrive
    WaitFor<AscendC::HardEvent::MTE2_S>();  // for the rows' labels to arrive
    for (uint32_t word = 0; word < kLabelWords; ++word) {
      AscendC::Gather(scratch.column_words, scratch.column_labels, As<uint32_t>(scratch.offsets),
                      word * sizeof(int32_t), kRoundBoxes);
      for (uint32_t row = 0; row < rows; ++row) {
        AscendC::CompareScalar(equal.From(row).Bits<uint8_t>(), scratch.column_words,
                               scratch.row_labels.GetValue(kLabelWords * row + word), AscendC::CMPMODE::EQ,
                               kRoundBoxes);
      }
      masks_.And(equal, rows);
    }
  }

 private:
  __aicore__ inline void TakeHits(const PairHits& hits) const {
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit);
      const uint32_t row = place / kPlacesPerRow, column = place % kPlacesPerRow,
                     word = column / kBitsPerWord;
      masks_.SetWord(row, word, masks_.Word(row, word) | uint64_t{1} << column % kBitsPerWord);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read the hits, before the arena is used
                                         // again
  }

  // A tile gives one word of the mask of each of its rows.
  __aicore__ inline void TakeTile(const PairTile& tile) const {
    pairs_.Evaluate(values_, tile, formula_.iou);
    const Tile<uint64_t> words = TakeRowWords(pairs_.spare());
    AscendC::CompareScalar(
        As<uint8_t>(words), values_, formula_.threshold, AscendC::CMPMODE::GT, kWholeRepeat,
        static_cast<uint8_t>(tile.rows),
        AscendC::UnaryRepeatParams(1, 1, 8, static_cast<uint8_t>(tile.pitch / kBlockLanes)));
    WaitFor<AscendC::HardEvent::V_S>();  // for the vector unit to write the words
    for (uint32_t row = 0; row < tile.rows; ++row) {
      masks_.SetWord(tile.first_row + row, tile.first_column / kBitsPerWord, words.GetValue(row));
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the scalar unit to read them, before the arena is used again
  }

  PairsFor<Formula>& pairs_;
  const AboveThreshold<Formula> formula_;
  const Tile<float> values_;
  const BoxMasks masks_;
};

}  // namespace cannery
