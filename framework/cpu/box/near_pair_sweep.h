// Finds the pairs of one tile that may overlap. Crowded stretches of a line are left where they lie; stray
// pairs are listed, so that they fill whole registers too.
#pragma once

#include "pair_tiles.h"

namespace cannery {

// A visitor is told of each line in order, with indices counted from the tile's corner:
//   Stretch(line, span)  many of these pairs are near; the span starts on a word
//   Gap(line, span)      these are apart, but for the strays
// and some time after their gaps, of the strays. Their lists go on with zeros for one more register:
//   Strays(lines, indices, count)
template <class T>
class NearPairSweep {
  static constexpr int kLanes = simd::kLanes<T>;
  // Of a word's 64 pairs; from there on, listing costs more.
  static constexpr int kCrowd = kLanes >= 16 ? 14 : 22;
  static constexpr int kStrayBatch = 256;
  static constexpr int kBlindStrays = 2;
  static_assert(PairTiles::kLongestLine < kWordBits * kWordBits, "a line's words are the bits of one word");

 public:
  static constexpr int kMaxStrays = kStrayBatch + PairTiles::kLongestLine / kWordBits * kCrowd + kLanes;

  NearPairSweep(const PreparedBoxes<T>& outer, const PreparedBoxes<T>& inner)
      : outer_(outer), inner_(inner) {}

  template <class Visitor>
  void Run(Visitor& visitor) {
    for (int line = 0; line < outer_.count(); ++line) {
      SweepStretches(visitor, line, ListStrays(line));
      if (stray_count_ >= kStrayBatch) HandOverStrays(visitor);
    }
    HandOverStrays(visitor);
  }

 private:
  // Returns the crowded words, whose pairs are not listed.
  uint64_t ListStrays(int line) {
    uint64_t crowded = 0;
    int count = stray_count_;
    inner_.bounds().ForEachTouching(outer_.bounds().At(line), [&](int word, uint64_t bits) {
      if (CountBits(bits) >= kCrowd) {
        crowded |= uint64_t{1} << word;
        return;
      }
      // Most words hold few strays. Listing that many blindly costs less than guessing how many there are.
      int32_t* listed = stray_indices_ + count;
      count += CountBits(bits);
      do {
#pragma GCC unroll 2
        for (int blind = 0; blind < kBlindStrays; ++blind, bits &= bits - 1) {
          *listed++ = word * kWordBits + LowestBit(bits | uint64_t{1} << (kWordBits - 1));
        }
      } while (bits != 0);
    });
    for (int first = stray_count_; first < count; first += kLanes)
      std::fill_n(stray_lines_ + first, kLanes, line);
    stray_count_ = count;
    return crowded;
  }

  template <class Visitor>
  void SweepStretches(Visitor& visitor, int line, uint64_t crowded) {
    int64_t done = 0;
    while (crowded != 0) {
      const int first_word = LowestBit(crowded), end_word = LowestBit(~(crowded | LowBits(first_word)));
      crowded &= ~LowBits(end_word);
      const int64_t first = first_word * kWordBits;
      const int64_t end = std::min<int64_t>(end_word * kWordBits, inner_.count());
      visitor.Gap(line, {done, first - done});
      visitor.Stretch(line, {first, end - first});
      done = end;
    }
    visitor.Gap(line, {done, inner_.count() - done});
  }

  template <class Visitor>
  void HandOverStrays(Visitor& visitor) {
    std::fill_n(stray_lines_ + stray_count_, kLanes, 0);
    std::fill_n(stray_indices_ + stray_count_, kLanes, 0);
    visitor.Strays(stray_lines_, stray_indices_, stray_count_);
    stray_count_ = 0;
  }

  const PreparedBoxes<T>& outer_;
  const PreparedBoxes<T>& inner_;
  int32_t stray_lines_[kMaxStrays];
  int32_t stray_indices_[kMaxStrays];
  int stray_count_ = 0;
};

}  // namespace cannery
