// Masks that lie end to end in UB. Each has one bit for each box of a round.
#pragma once

#include "scratch.h"

namespace cannery {

constexpr uint32_t kBitsPerWord = 64;

// The word whose lowest `count` bits are set. Any count from 1 up will do.
__aicore__ inline uint64_t FirstBits(uint32_t count) {
  return UINT64_MAX >> (kBitsPerWord - Min(count, kBitsPerWord));
}

class BoxMasks {
 public:
  __aicore__ inline explicit BoxMasks(const Tile<uint16_t>& bits) : bits_(bits) {}

  // The masks from number `first` on.
  __aicore__ inline BoxMasks From(uint32_t first) const { return BoxMasks(bits_[first * kLanes]); }

  template <class T>
  __aicore__ inline Tile<T> Bits() const {
    return As<T>(bits_);
  }

  __aicore__ inline uint64_t Word(uint32_t mask, uint32_t word) const {
    return Bits<uint64_t>().GetValue(mask * kWords + word);
  }
  __aicore__ inline void SetWord(uint32_t mask, uint32_t word, uint64_t bits) const {
    Bits<uint64_t>().SetValue(mask * kWords + word, bits);
  }

  __aicore__ inline void Clear(uint32_t count) const { AscendC::Duplicate(bits_, uint16_t{0}, Lanes(count)); }

  // Ors the first of `others` into the first mask. The count form would pay extra for its partial repeat.
  __aicore__ inline void Or(const BoxMasks& others) const {
    AscendC::Or(bits_, bits_, others.bits_, uint64_t{kLanes}, 1,
                AscendC::BinaryRepeatParams(1, 1, 1, 8, 8, 8));
  }

  // Or and And combine each of the first `count` masks with its counterpart among `others`.
  __aicore__ inline void Or(const BoxMasks& others, uint32_t count) const {
    AscendC::Or(bits_, bits_, others.bits_, Lanes(count));
  }
  __aicore__ inline void And(const BoxMasks& others, uint32_t count) const {
    AscendC::And(bits_, bits_, others.bits_, Lanes(count));
  }

  // Ors the first `count` masks into the first one, and overwrites the others.
  __aicore__ inline void ReduceOr(uint32_t count) const {
    for (; count > 1; count -= count / 2) Or(From(count - count / 2), count / 2);
  }

 private:
  static constexpr uint32_t kLanes = 2 * kMaskFloats;
  static constexpr uint32_t kWords = kMaskFloats / 2;

  __aicore__ static inline int32_t Lanes(uint32_t count) { return static_cast<int32_t>(count * kLanes); }

  Tile<uint16_t> bits_;
};

}  // namespace cannery
