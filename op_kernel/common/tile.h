// The operations that formulas are written in, on tiles in UB. framework/cpu/common/simd.h has the same ones
// on SIMD registers.
#pragma once

#include "copy.h"
#include "kernel_operator.h"
#include "ordered.h"
#include "sizes.h"
#include "tile_types.h"
#include "ub_geometry.h"

namespace cannery {

// The operations that are one instruction each, on the first count() lanes of their tiles. A destination may
// also be a source. With kWaits, each first waits for all earlier vector work.
template <bool kWaits>
class TileVerbs {
 public:
  using Scalar = float;
  using Value = AscendC::LocalTensor<float>;
  using Mask = AscendC::LocalTensor<uint8_t>;
  using In = const Value&;

  __aicore__ inline explicit TileVerbs(int32_t count) : count_(count) {}

  __aicore__ inline int32_t count() const { return count_; }

  // The same operations without the wait, so that their start-up overlaps the earlier ones'. Such a call
  // shares no tile, other than sources, with the calls since the last wait.
  __aicore__ inline TileVerbs<false> Also() const { return TileVerbs<false>(count_); }

  __aicore__ inline void Fill(In d, float s) const { AscendC::Duplicate(d, s, Start()); }
  __aicore__ inline void Copy(In d, In a) const { AscendC::Muls(d, a, 1.0f, Start()); }
  __aicore__ inline void Abs(In d, In a) const { AscendC::Abs(d, a, Start()); }
  __aicore__ inline void Sqrt(In d, In a) const { AscendC::Sqrt(d, a, Start()); }

  __aicore__ inline void Add(In d, In a, In b) const { AscendC::Add(d, a, b, Start()); }
  __aicore__ inline void Sub(In d, In a, In b) const { AscendC::Sub(d, a, b, Start()); }
  __aicore__ inline void Mul(In d, In a, In b) const { AscendC::Mul(d, a, b, Start()); }
  __aicore__ inline void Div(In d, In a, In b) const { AscendC::Div(d, a, b, Start()); }
  __aicore__ inline void Min(In d, In a, In b) const { AscendC::Min(d, a, b, Start()); }
  __aicore__ inline void Max(In d, In a, In b) const { AscendC::Max(d, a, b, Start()); }
  __aicore__ inline void AddRelu(In d, In a, In b) const { AscendC::AddRelu(d, a, b, Start()); }
  __aicore__ inline void SubRelu(In d, In a, In b) const { AscendC::SubRelu(d, a, b, Start()); }

  __aicore__ inline void Adds(In d, In a, float s) const { AscendC::Adds(d, a, s, Start()); }
  __aicore__ inline void Muls(In d, In a, float s) const { AscendC::Muls(d, a, s, Start()); }
  __aicore__ inline void Mins(In d, In a, float s) const { AscendC::Mins(d, a, s, Start()); }
  __aicore__ inline void Maxs(In d, In a, float s) const { AscendC::Maxs(d, a, s, Start()); }

  // d += a * s
  __aicore__ inline void Axpy(In d, In a, float s) const { AscendC::Axpy(d, a, s, Start()); }

  // All comparisons are false for NaN.
  __aicore__ inline void Less(const Mask& m, In a, In b) const { Compare(m, a, b, Order::LT); }
  __aicore__ inline void LessEqual(const Mask& m, In a, In b) const { Compare(m, a, b, Order::LE); }
  __aicore__ inline void Equal(const Mask& m, In a, In b) const { Compare(m, a, b, Order::EQ); }
  __aicore__ inline void LessThan(const Mask& m, In a, float s) const { Compare(m, a, s, Order::LT); }
  __aicore__ inline void GreaterThan(const Mask& m, In a, float s) const { Compare(m, a, s, Order::GT); }
  __aicore__ inline void EqualTo(const Mask& m, In a, float s) const { Compare(m, a, s, Order::EQ); }

 protected:
  // Begins an operation, and returns its lanes.
  __aicore__ inline int32_t Start() const {
    if constexpr (kWaits) WaitForVector();
    return count_;
  }

  int32_t count_;

 private:
  using Order = AscendC::CMPMODE;

  __aicore__ inline void Compare(const Mask& m, In a, In b, Order order) const {
    AscendC::Compare(m, a, b, order, Start());
  }
  __aicore__ inline void Compare(const Mask& m, In a, float s, Order order) const {
    AscendC::CompareScalar(m, a, s, order, Start());
  }
};

// The operations, with a formula's temporaries. Formulas take this object by value, so the temporaries that a
// function takes are free again when it returns. Comparisons need count() to be a multiple of kRepeatLanes.
// Min, Max and the Relu operations promise nothing for NaN.
class TileLanes : public TileVerbs<true> {
 public:
  static constexpr bool kFusesMulAdd = false;

  __aicore__ inline TileLanes() : TileVerbs(0) {}

  // `scratch` holds `even_tiles` even tiles, kRepeatLanes unused floats, then the odd tiles. A tile has
  // `capacity` lanes, a multiple of kBankLanes.
  __aicore__ inline TileLanes(const Value& scratch, uint32_t even_tiles, uint32_t capacity)
      : TileVerbs(capacity),
        scratch_(scratch),
        capacity_(capacity),
        even_end_(cannery::Min(even_tiles * capacity, scratch.GetSize())),
        odd_(even_tiles * capacity + kRepeatLanes) {}

  __aicore__ inline uint32_t capacity() const { return capacity_; }
  __aicore__ inline void set_count(uint32_t count) { count_ = count; }

  // An instruction reads an even and an odd tile at once, but two of one kind clash in their banks. The
  // simulator reports the use of a tile beyond the budget. Several `tiles` come as one long tile.
  __aicore__ inline Value Even(uint32_t tiles = 1) { return Take(even_, tiles * capacity_, even_end_); }
  __aicore__ inline Value Odd(uint32_t tiles = 1) {
    return Take(odd_, tiles * capacity_, scratch_.GetSize());
  }
  __aicore__ inline Mask NewMask() { return Odd().ReinterpretCast<uint8_t>(); }

  // d = a * b + c and d = a * b - c, where d is not c. The three-source instructions are no faster.
  __aicore__ inline void MulAdd(In d, In a, In b, In c) const {
    Mul(d, a, b);
    Add(d, d, c);
  }
  __aicore__ inline void MulSub(In d, In a, In b, In c) const {
    Mul(d, a, b);
    Sub(d, d, c);
  }

  // Whether some lane is at most the scalar, so that a formula can skip work if none is. The scalar unit has
  // to wait for the answer, which costs as much as eight operations. Takes 1 odd temporary.
  __aicore__ inline bool MayBeAtMost(In a, float s) const {
    const Mask at_most = TileLanes(*this).NewMask();
    ordered::CompareScalar(at_most, a, s, AscendC::CMPMODE::LE, count_);
    WaitFor<AscendC::HardEvent::V_S>();  // for the mask
    const Tile<uint64_t> words = As<uint64_t>(at_most);
    uint64_t any = 0;
    for (uint32_t word = 0, end = count_ / kRepeatLanes; word < end && any == 0; ++word)
      any = words.GetValue(word);
    return any != 0;
  }

  // d = m ? a : b
  __aicore__ inline void Select(In d, const Mask& m, In a, In b) const {
    AscendC::Select(d, m, a, b, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, Start());
  }

  // d = m ? 0 : d for each of several tiles, which is fastest if they are odd. Select is slow to start, so it
  // runs only once. Takes 1 even and 1 odd temporary.
  template <class... Tiles>
  __aicore__ inline void Clear(const Mask& m, const Tiles&... d) const {
    TileLanes v = *this;
    const Value kept = v.Even(), zero = v.Odd();
    ordered::Duplicate(kept.ReinterpretCast<int32_t>(), int32_t{-1}, count_);
    Also().Fill(zero, 0.0f);
    Select(kept, m, zero, kept);
    WaitForVector();  // for `kept`
    (AscendC::And(Halves(d), Halves(d), Halves(kept), 2 * count_), ...);
  }

 private:
  // And takes only 16-bit lanes on most chips.
  __aicore__ static inline AscendC::LocalTensor<uint16_t> Halves(In a) {
    return a.ReinterpretCast<uint16_t>();
  }

  __aicore__ inline Value Take(uint32_t& next, uint32_t lanes, uint32_t end) const {
    Value tile = scratch_[next];
    next += lanes;
    tile.SetSize(lanes * static_cast<uint32_t>(next <= end));  // A tile past the end is empty.
    return tile;
  }

  Value scratch_;
  uint32_t capacity_ = 0;
  uint32_t even_end_ = 0;
  uint32_t even_ = 0;  // Where the next free even tile starts, in floats.
  uint32_t odd_ = 0;
};

}  // namespace cannery
