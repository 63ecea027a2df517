// Two inputs of an element-wise loop, of which one may have shorter rows than the other.
//
// Rows arrive end to end, in one copy however short they are. The short input's are then moved apart in UB to
// line up with the long input's, and after the merge the lanes without a partner get the long input's value.
#pragma once

#include "../common/div_mod.h"
#include "../common/elementwise.h"
#include "../common/integers.h"
#include "../common/tile_types.h"
#include "kernel_operator.h"

namespace cannery {

template <typename T>
class RaggedPair {
 public:
  // `a`, `b` and `out` number the loop's inputs and outputs. Keeps one odd and one even tile of the loop's
  // scratch and borrows one more odd one; 64-bit elements keep a second even one and borrow a second odd one.
  __aicore__ inline RaggedPair(Elementwise& loop, uint32_t a, uint32_t b, uint32_t out)
      : loop_(loop),
        a_(a),
        b_(b),
        out_(out),
        short_(loop.plan().walk.operands[a].columns < loop.plan().walk.operands[b].columns ? a : b),
        long_(short_ == a ? b : a),
        paired_(loop.lanes().NewMask()) {
    const ElementwiseTiling& plan = loop.plan();
    const uint64_t short_row = plan.walk.operands[short_].columns,
                   long_row = plan.walk.operands[long_].columns;
    spreads_ = plan.tile_rows > 1 && short_row > 0 && short_row < long_row;
    if (!spreads_) return;
    sources_ = As<uint32_t>(loop.lanes().Even(kWords));
    MapRows(static_cast<int32_t>(short_row * kWords), static_cast<int32_t>(long_row * kWords));
  }

  // Call this first on each tile. a() and b() then line up, and one of them may be out().
  __aicore__ inline void Align() const {
    if (spreads_) AscendC::Gather(loop_.Output<Word>(out_), loop_.Input<Word>(short_), sources_, 0, Words());
  }

  __aicore__ inline Tile<T> a() const { return Aligned(a_); }
  __aicore__ inline Tile<T> b() const { return Aligned(b_); }
  __aicore__ inline Tile<T> out() const { return loop_.Output<T>(out_); }

  // Call this last on each tile.
  __aicore__ inline void CopyUnpaired() const {
    if (loop_.ColumnsOf(short_) == loop_.ColumnsOf(long_)) return;
    if (!spreads_) MarkFirst(loop_.ColumnsOf(short_) * kWords);
    const auto merged = loop_.Output<Word>(out_);
    SelectBits(merged, paired_, merged, loop_.Input<Word>(long_), Words());
  }

 private:
  // The vector unit moves 64-bit elements as two words.
  using Word = FloatOfWidth<T>;
  static constexpr uint32_t kWords = sizeof(T) / sizeof(Word);

  __aicore__ inline uint32_t Words() const { return loop_.count() * kWords; }

  __aicore__ inline Tile<T> Aligned(uint32_t input) const {
    return spreads_ && input == short_ ? out() : loop_.Input<T>(input);
  }

  // Finds, for each word of a tile of long rows, whether it has a partner and at which byte.
  __aicore__ inline void MapRows(int32_t short_row, int32_t long_row) {
    const uint32_t count = loop_.plan().capacity * kWords;
    const float paired = static_cast<float>(short_row);
    TileLanes v = loop_.lanes();
    v.set_count(count);
    const TileLanes::Value place = As<float>(sources_), row = v.Odd(kWords);
    AscendC::CreateVecIndex(place, 0.0f, count);
    DivMod(v, row, place, long_row);
    AscendC::CompareScalar(paired_, place, paired, AscendC::CMPMODE::LT, count);
    AscendC::Axpy(place, row, paired, count);
    AscendC::Muls(place, place, sizeof(Word) == 2 ? 2.0f : 4.0f, count);
    ToInteger(As<int32_t>(place), place, count);
  }

  // Marks the first `words` words of the tile as paired.
  __aicore__ inline void MarkFirst(uint32_t words) const {
    const auto bits = As<uint16_t>(paired_);
    AscendC::Duplicate(bits, static_cast<uint16_t>(0), Words() / 16);
    AscendC::Duplicate(bits, static_cast<uint16_t>((1u << words % 16) - 1), words / 16 + 1);
    if (words >= 16) AscendC::Duplicate(bits, static_cast<uint16_t>(0xffff), words / 16);
  }

  Elementwise& loop_;
  const uint32_t a_;
  const uint32_t b_;
  const uint32_t out_;
  const uint32_t short_;
  const uint32_t long_;
  const TileLanes::Mask paired_;
  bool spreads_ = false;
  Tile<uint32_t> sources_;
};

}  // namespace cannery
