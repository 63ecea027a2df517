// Measures the pairs of one tile that may overlap. Crowded stretches of a line are measured where they lie;
// stray pairs are listed, so that they fill whole registers too.
#pragma once

#include "box_measurer.h"
#include "pair_tiles.h"

namespace cannery {

// A sink takes the results, with indices counted from the tile's corner. It is told of each line in order:
//   Stretch(line, span, write)  calls write(T* out) to get span.count values
//   Gap(line, span)             these are 0, but for the strays
// and some time after its gap, of each stray:
//   Stray(line, index, value)
template <class T, class Sink>
class TileSweep {
 public:
  TileSweep(const BoxMeasurer<T>& measurer, const PreparedBoxes<T>& outer, const PreparedBoxes<T>& inner,
            bool a_is_outer, Sink& sink)
      : measurer_(measurer), outer_(outer), inner_(inner), a_is_outer_(a_is_outer), sink_(sink) {}

  void Run() {
    for (int line = 0; line < outer_.count(); ++line) {
      SweepStretches(line, ListStrays(line));
      if (stray_count_ >= kStrayBatch) MeasureStrays();
    }
    MeasureStrays();
  }

 private:
  static constexpr int kLanes = simd::kLanes<T>;
  static constexpr int kCrowd =
      kLanes >= 16 ? 14 : 22;  // Of a word's 64 pairs; from there on, listing costs more.
  static constexpr int kStrayBatch = 256;
  static constexpr int kMostStrays = kStrayBatch + PairTiles::kLongestLine / kWordBits * kCrowd + kLanes;
  static_assert(PairTiles::kLongestLine < kWordBits * kWordBits, "a line's words are the bits of one word");

  // Returns the crowded words, whose pairs are not listed.
  uint64_t ListStrays(int line) {
    uint64_t crowded = 0;
    int count = stray_count_;
    inner_.bounds().ForEachTouching(outer_.bounds().At(line), [&](int word, uint64_t bits) {
      if (CountBits(bits) >= kCrowd) {
        crowded |= uint64_t{1} << word;
        return;
      }
      ForEachBit(bits, [&](int bit) {
        stray_lines_[count] = line;
        stray_indices_[count++] = word * kWordBits + bit;
      });
    });
    stray_count_ = count;
    return crowded;
  }

  void SweepStretches(int line, uint64_t crowded) {
    int64_t done = 0;
    while (crowded != 0) {
      const int first_word = LowestBit(crowded), end_word = LowestBit(~(crowded | LowBits(first_word)));
      crowded &= ~LowBits(end_word);
      const int64_t first = first_word * kWordBits,
                    end = std::min<int64_t>(end_word * kWordBits, inner_.count());
      sink_.Gap(line, {done, first - done});
      sink_.Stretch(line, {first, end - first}, [&](T* out) {
        measurer_.OneWithMany(out, outer_, line, inner_, first, end - first, a_is_outer_);
      });
      done = end;
    }
    sink_.Gap(line, {done, inner_.count() - done});
  }

  void MeasureStrays() {
    std::fill_n(stray_lines_ + stray_count_, kLanes, 0);
    std::fill_n(stray_indices_ + stray_count_, kLanes, 0);
    T values[kMostStrays];
    if (a_is_outer_) {
      measurer_.Listed(values, outer_, stray_lines_, inner_, stray_indices_, stray_count_);
    } else {
      measurer_.Listed(values, inner_, stray_indices_, outer_, stray_lines_, stray_count_);
    }
    for (int k = 0; k < stray_count_; ++k) sink_.Stray(stray_lines_[k], stray_indices_[k], values[k]);
    stray_count_ = 0;
  }

  const BoxMeasurer<T>& measurer_;
  const PreparedBoxes<T>& outer_;
  const PreparedBoxes<T>& inner_;
  const bool a_is_outer_;
  Sink& sink_;
  int32_t stray_lines_[kMostStrays];
  int32_t stray_indices_[kMostStrays];
  int stray_count_ = 0;
};

}  // namespace cannery
