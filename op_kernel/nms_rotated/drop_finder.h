// Finds which boxes of the table (columns) drop which others (rows), should they be kept.
#pragma once

#include "../boxes/shape_pairs.h"
#include "bit_words.h"
#include "scratch.h"

namespace cannery {

// Gives how far the IoU is above the threshold, or 0. So only the pairs above it become hits.
template <class Formula>
struct ExcessIou {
  template <class Lanes, class Prepared>
  __aicore__ inline void operator()(const Lanes& v, Tile<float>& out, const Prepared& row,
                                    const Prepared& column) const {
    iou(v, out, column, row);  // The box of the higher score comes first, as on the CPU.
    v.Adds(out, out, -threshold);
    v.Maxs(out, out, 0.0f);
  }

  Formula iou;
  float threshold;
};

template <class Formula>
class DropFinder {
  using HardEvent = AscendC::HardEvent;

 public:
  __aicore__ inline DropFinder(const NmsScratch& scratch, PairsFor<Formula>& pairs, const Formula& iou,
                               float threshold)
      : scratch_(scratch), pairs_(pairs), formula_{iou, threshold} {
    ordered::Duplicate(scratch.values, 0.0f, static_cast<int32_t>(scratch.values.GetSize()));
  }

  // If the columns are kept boxes, this finds the rows that they drop. Otherwise the rows are the last of the
  // columns, and each gets the mask of the earlier columns that drop it, in share_masks. Both jobs are one
  // call so that the formula's code exists once, and a round fits the instruction cache.
  __aicore__ inline void Run(ShapeRun rows, ShapeRun columns, bool columns_are_kept) {
    columns_are_kept_ = columns_are_kept;
    first_row_ = columns.count - rows.count;
    dropped_[0] = dropped_[1] = 0;
    if (!columns_are_kept) {
      const Tile<float>& masks = scratch_.share_masks.all;
      ordered::Duplicate(masks, 0.0f, static_cast<int32_t>(masks.GetSize()));
    }
    // Culling gives up on a large block sooner than on a small one, so a block that fails is cut up first.
    const uint32_t padded_rows = RoundUp(rows.count, kBlockLanes);
    uint32_t step = padded_rows * kMaxCandidates <= kBlockPairs ? kMaxCandidates : kBlockPairs / kOwnBoxes;
    for (first_column_ = 0; first_column_ < columns.count;) {
      const uint32_t count = Min(step, columns.count - first_column_);
      pairs_.Choose(rows, {columns.first + first_column_, count});
      if (pairs_.Cull()) {
        for (PairHits hits; pairs_.NextHits(hits, formula_);) TakeHits(hits);
      } else if (count * padded_rows > kSmallBlockPairs) {
        step = RoundDown(kSmallBlockPairs / padded_rows, kRepeatLanes);
        continue;
      } else {
        for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) TakeTile(tile);
      }
      first_column_ += count;
    }
    WaitFor<HardEvent::V_MTE3>();  // for the zeros of the masks
    WaitFor<HardEvent::S_MTE3>();  // for their bits
  }

  // A bit for each row that a kept box drops.
  __aicore__ inline uint64_t Dropped(uint32_t word) const { return dropped_[word]; }

 private:
  static constexpr uint32_t kSmallBlockPairs = kMaxNearWords * kWordPairs;
  static_assert(kOwnBoxes == 2 * kBitsPerWord, "two words must have a bit for each row");

  __aicore__ static inline uint32_t WordOf(uint32_t row, uint32_t column) {
    return (column / kPlaneBits * kOwnBoxes + row) * kPlaneWords + column / kBitsPerWord % kPlaneWords;
  }

  __aicore__ inline void TakeHits(const PairHits& hits) {
    const Tile<uint64_t> masks = As<uint64_t>(scratch_.share_masks.all);
    if (columns_are_kept_) {
      for (uint32_t hit = 0; hit < hits.count; ++hit) {
        const uint32_t row = static_cast<uint32_t>(hits.places.GetValue(hit)) / kPlacesPerRow;
        dropped_[row / kBitsPerWord] |= BitOf(row);
      }
      return;
    }
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit);
      const uint32_t row = place / kPlacesPerRow, column = first_column_ + place % kPlacesPerRow;
      if (column >= first_row_ + row) continue;
      masks.SetValue(WordOf(row, column), masks.GetValue(WordOf(row, column)) | BitOf(column));
    }
  }

  // A tile gives one word for each of its rows.
  __aicore__ inline void TakeTile(const PairTile& tile) {
    const Tile<uint64_t> masks = As<uint64_t>(scratch_.share_masks.all), words = TakeRowWords(pairs_.spare());
    pairs_.Evaluate(scratch_.values, tile, formula_);
    ordered::CompareScalar(
        As<uint8_t>(words), scratch_.values, 0.0f, AscendC::CMPMODE::GT, kWholeRepeat,
        static_cast<uint8_t>(tile.rows),
        AscendC::UnaryRepeatParams(1, 1, 8, static_cast<uint8_t>(tile.pitch / kBlockLanes)));
    WaitFor<HardEvent::V_S>();  // for the vector unit to write the words
    const uint64_t columns = FirstBits(tile.columns);
    const uint32_t column = first_column_ + tile.first_column;
    for (uint32_t row = tile.first_row; row < tile.first_row + tile.rows; ++row) {
      const uint64_t word = words.GetValue(row - tile.first_row) & columns;
      if (word == 0) continue;
      if (columns_are_kept_) {
        dropped_[row / kBitsPerWord] |= BitOf(row);
      } else {
        masks.SetValue(WordOf(row, column), word & FirstBits(first_row_ + row, column / kBitsPerWord));
      }
    }
  }

  const NmsScratch& scratch_;
  PairsFor<Formula>& pairs_;
  const ExcessIou<Formula> formula_;
  bool columns_are_kept_;
  uint32_t first_row_;     // Counted among the columns.
  uint32_t first_column_;  // Of the block at hand.
  uint64_t dropped_[2];
};

}  // namespace cannery
