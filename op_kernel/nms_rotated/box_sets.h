// Sets of a round's boxes, as rows of bits in UB.
#pragma once

#include "../common/arena.h"
#include "../nms_rotated_tiling.h"

namespace cannery {

constexpr uint32_t kBitsPerWord = 64;

// The lowest `count` bits; any count from 1 up will do.
__aicore__ inline uint64_t FirstBits(uint32_t count) {
  return UINT64_MAX >> (kBitsPerWord - Min(count, kBitsPerWord));
}

class BoxSets {
 public:
  __aicore__ inline BoxSets() {}
  __aicore__ inline BoxSets(Arena& arena, uint32_t count) : bits_(arena.Take<uint16_t>(count * kSetFloats)) {}

  // The sets from `first` on.
  __aicore__ inline BoxSets From(uint32_t first) const {
    BoxSets later = *this;
    later.bits_ = bits_[first * kLanes];
    return later;
  }

  template <class T>
  __aicore__ inline Tile<T> Bits() const {
    return As<T>(bits_);
  }

  __aicore__ inline uint64_t Word(uint32_t set, uint32_t word) const {
    return Bits<uint64_t>().GetValue(set * kWords + word);
  }
  __aicore__ inline void SetWord(uint32_t set, uint32_t word, uint64_t bits) const {
    Bits<uint64_t>().SetValue(set * kWords + word, bits);
  }

  __aicore__ inline void Clear(uint32_t count) const { AscendC::Duplicate(bits_, uint16_t{0}, Lanes(count)); }

  // The masked form spares one set the cost of a partial repeat.
  __aicore__ inline void Unite(const BoxSets& other) const {
    AscendC::Or(bits_, bits_, other.bits_, uint64_t{kLanes}, 1,
                AscendC::BinaryRepeatParams(1, 1, 1, 8, 8, 8));
  }

  // These two change each of the first `count` sets by its counterpart among the `others`.
  __aicore__ inline void Unite(const BoxSets& others, uint32_t count) const {
    AscendC::Or(bits_, bits_, others.bits_, Lanes(count));
  }
  __aicore__ inline void Intersect(const BoxSets& others, uint32_t count) const {
    AscendC::And(bits_, bits_, others.bits_, Lanes(count));
  }

  // Makes the first set the union of the first `count`, and spoils the others.
  __aicore__ inline void Fold(uint32_t count) const {
    for (; count > 1; count -= count / 2) Unite(From(count - count / 2), count / 2);
  }

 private:
  static constexpr uint32_t kLanes = 2 * kSetFloats;
  static constexpr uint32_t kWords = kSetFloats / 2;

  __aicore__ static inline int32_t Lanes(uint32_t count) { return static_cast<int32_t>(count * kLanes); }

  Tile<uint16_t> bits_;
};

}  // namespace cannery
