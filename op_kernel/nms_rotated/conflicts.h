// For each row of a block of pairs, the set of the columns that it would drop.
#pragma once

#include "../boxes/box_pairs.h"
#include "box_sets.h"

namespace cannery {

// The IoU where it is above the threshold, and else 0: only those pairs reach the scalar unit as hits.
struct ConflictFormula {
  BoxLayout layout;
  float threshold;

  template <class Lanes, class Field>
  __aicore__ inline void operator()(Lanes v, typename Lanes::Value out, const Box<Field>& a,
                                    const Box<Field>& b) const {
    BoxOverlap(v, out, a, b, layout, Measure::kIou);
    const auto above = v.NewMask();
    const auto zero = v.Odd();
    v.GreaterThan(above, out, threshold);
    v.Fill(zero, 0.0f);
    v.Select(out, above, out, zero);
  }
};

class Conflicts {
 public:
  __aicore__ inline Conflicts(Arena& arena, BoxPairs& pairs, const NmsRotatedTiling& tiling)
      : pairs_(pairs),
        formula_{tiling.pairs.layout, tiling.threshold},
        values_(arena.Take(pairs.tile_lanes() + kTileOverrunFloats)),
        sets_(arena, kRoundRows) {
    AscendC::Duplicate(values_, 0.0f, static_cast<int32_t>(pairs.tile_lanes() + kTileOverrunFloats));
  }

  __aicore__ inline const BoxSets& sets() const { return sets_; }

  // The block is loaded. Bits after its last column mean nothing.
  __aicore__ inline void Find(uint32_t rows) const {
    sets_.Clear(rows);
    if (pairs_.Cull()) {
      for (PairHits hits; pairs_.NextHits(hits, formula_);) TakeHits(hits);
    } else {
      for (PairTile tile; pairs_.NextTile(tile, kRepeatLanes);) TakeTile(tile);
    }
  }

  // Takes the columns with another label out of each row's set. A label is two words.
  __aicore__ inline void KeepEqualLabels(const AscendC::GlobalTensor<int32_t>& row_labels, uint32_t rows,
                                         const AscendC::GlobalTensor<int32_t>& column_labels,
                                         uint32_t columns) const {
    Arena arena = pairs_.spare();
    const auto of_rows = arena.Take<int32_t>(2 * kRoundRows),
               of_columns = arena.Take<int32_t>(2 * kRoundBoxes);
    const auto offsets = arena.Take<int32_t>(kRoundBoxes), words = arena.Take<int32_t>(kRoundBoxes);
    const BoxSets equal(arena, kRoundRows);
    AscendC::Duplicate(of_columns, 0, 2 * kRoundBoxes);
    AscendC::Muls(offsets, pairs_.ramp(), static_cast<int32_t>(sizeof(int64_t)), kRoundBoxes);
    WaitFor<AscendC::HardEvent::V_MTE2>();  // for the padding, and for the formula to leave the arena
    CopyIn(of_rows, row_labels, 2 * rows);
    CopyIn(of_columns, column_labels, 2 * columns);
    WaitFor<AscendC::HardEvent::MTE2_V>();  // for the columns' labels
    WaitFor<AscendC::HardEvent::MTE2_S>();  // and the rows'
    for (uint32_t word = 0; word < 2; ++word) {
      AscendC::Gather(words, of_columns, As<uint32_t>(offsets), word * sizeof(int32_t), kRoundBoxes);
      for (uint32_t row = 0; row < rows; ++row) {
        AscendC::CompareScalar(equal.From(row).Bits<uint8_t>(), words, of_rows.GetValue(2 * row + word),
                               AscendC::CMPMODE::EQ, kRoundBoxes);
      }
      sets_.Intersect(equal, rows);
    }
  }

 private:
  __aicore__ inline void TakeHits(const PairHits& hits) const {
    for (uint32_t hit = 0; hit < hits.count; ++hit) {
      const uint32_t place = hits.places.GetValue(hit);
      const uint32_t row = place / kPlacesPerRow, column = place % kPlacesPerRow,
                     word = column / kBitsPerWord;
      sets_.SetWord(row, word, sets_.Word(row, word) | uint64_t{1} << column % kBitsPerWord);
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for the hits to be read, before the arena is used again
  }

  // A tile is one word of each of its rows.
  __aicore__ inline void TakeTile(const PairTile& tile) const {
    pairs_.Evaluate(values_, tile);
    const auto words = pairs_.spare().Take<uint64_t>(2 * kRoundRows);
    AscendC::CompareScalar(
        As<uint8_t>(words), values_, formula_.threshold, AscendC::CMPMODE::GT, uint64_t{kRepeatLanes},
        static_cast<uint8_t>(tile.rows),
        AscendC::UnaryRepeatParams(1, 1, 8, static_cast<uint8_t>(tile.pitch / kBlockLanes)));
    WaitFor<AscendC::HardEvent::V_S>();  // for the words
    for (uint32_t row = 0; row < tile.rows; ++row) {
      sets_.SetWord(tile.first_row + row, tile.first_column / kBitsPerWord, words.GetValue(row));
    }
    WaitFor<AscendC::HardEvent::S_V>();  // for them to be read, before the arena is used again
  }

  BoxPairs& pairs_;
  const ConflictFormula formula_;
  const Tile<float> values_;
  const BoxSets sets_;
};

}  // namespace cannery
