// Finds the near pairs of one tile, which are those whose bounds meet. A span of a line with many of them is
// measured where it lies. The other near pairs are listed, so that they fill whole registers too.
#pragma once

#include "pair_tiles.h"

namespace cannery {

// A visitor has these members, whose indices are counted from the tile's corner:
//   Dense(line, span)              all these pairs are to be measured; the span starts on a multiple of 64
//   Apart(line, span)              these pairs are apart, unless Listed comes for them later
//   Listed(lines, indices, count)  both lists go on with zeros for one more register
// Dense and Apart come for one line after another.
template <class T>
class NearPairSweep {
  static constexpr int kLanes = simd::kLanes<T>;
  // With so many near pairs among the 64 of a word, listing them costs more than measuring all.
  static constexpr int kDensePairs = kLanes >= 16 ? 14 : 22;
  static constexpr int kListLength = 256;
  static constexpr int kListedAtOnce = 2;
  static_assert(kLongestLine < kWordBits * kWordBits, "one word must have a bit for each word of a line");

 public:
  static constexpr int kMaxListed = kListLength + kLongestLine / kWordBits * kDensePairs + kLanes;

  NearPairSweep(const BoundsTree<T>& outer, const BoundsTree<T>& inner) : outer_(outer), inner_(inner) {}

  // Without `cull`, every line is dense.
  template <class Visitor>
  void Run(Visitor& visitor, bool cull) {
    const uint64_t all_words = LowBits(CeilDiv(inner_.count(), kWordBits));
    for (int line = 0; line < outer_.count(); ++line) {
      VisitSpans(visitor, line, cull ? ListNearPairs(line) : all_words);
      if (listed_ >= kListLength) VisitList(visitor);
    }
    VisitList(visitor);
  }

 private:
  // Returns a bit for each dense word of the line. Those words' pairs are not listed.
  uint64_t ListNearPairs(int line) {
    uint64_t dense_words = 0;
    int count = listed_;
    inner_.ForEachTouching(outer_.At(line), [&](int word, uint64_t bits) {
      if (CountBits(bits) >= kDensePairs) {
        dense_words |= uint64_t{1} << word;
        return;
      }
      // Most words have very few near pairs. Always writing a few entries costs less than a mispredicted
      // branch, and the surplus ones are overwritten.
      int32_t* entry = indices_ + count;
      count += CountBits(bits);
      do {
#pragma GCC unroll 2
        for (int written = 0; written < kListedAtOnce; ++written, bits &= bits - 1) {
          *entry++ = word * kWordBits + LowestBit(bits | uint64_t{1} << (kWordBits - 1));
        }
      } while (bits != 0);
    });
    for (int first = listed_; first < count; first += kLanes) std::fill_n(lines_ + first, kLanes, line);
    listed_ = count;
    return dense_words;
  }

  template <class Visitor>
  void VisitSpans(Visitor& visitor, int line, uint64_t dense_words) {
    int64_t done = 0;
    while (dense_words != 0) {
      const int first_word = LowestBit(dense_words);
      const int end_word = LowestBit(~(dense_words | LowBits(first_word)));
      dense_words &= ~LowBits(end_word);
      const int64_t first = first_word * kWordBits;
      const int64_t end = std::min<int64_t>(end_word * kWordBits, inner_.count());
      visitor.Apart(line, {done, first - done});
      visitor.Dense(line, {first, end - first});
      done = end;
    }
    visitor.Apart(line, {done, inner_.count() - done});
  }

  template <class Visitor>
  void VisitList(Visitor& visitor) {
    std::fill_n(lines_ + listed_, kLanes, 0);
    std::fill_n(indices_ + listed_, kLanes, 0);
    visitor.Listed(lines_, indices_, listed_);
    listed_ = 0;
  }

  const BoundsTree<T>& outer_;
  const BoundsTree<T>& inner_;
  int32_t lines_[kMaxListed];
  int32_t indices_[kMaxListed];
  int listed_ = 0;
};

}  // namespace cannery
