// Reads this core's share of x tile by tile, and widens types of under 32 bits.
#pragma once

#include "convert.h"

namespace cannery::histc {

template <class T>
class Values {
 public:
  static constexpr bool kAreIntegers = std::is_integral_v<T>;
  static constexpr bool kAreInt64 = sizeof(T) == sizeof(int64_t);
  using Wide = std::conditional_t<kAreIntegers, std::conditional_t<kAreInt64, int64_t, int32_t>, float>;

  __aicore__ inline Values(Core& core, GM_ADDR x) : core_(core) {
    const HistcTiling& tiling = core.tiling();
    const uint32_t first = Min<uint32_t>(AscendC::GetBlockIdx() * tiling.share, tiling.count);
    share_ = GlobalAt<T>(x)[first];
    size_ = Min(tiling.share, tiling.count - first);
  }

  // Begins a pass over one batch of `batch_tiles` tiles, or over the whole share if that is 0. Returns false
  // if there is nothing to read. A pass must run to its end. A tile of int64 has half as many values.
  __aicore__ inline bool Start(uint32_t tile, uint32_t batch = 0, uint32_t batch_tiles = 0) {
    tile_ = kAreInt64 ? tile / 2 : tile;
    at_ = batch * batch_tiles * tile_;
    end_ = batch_tiles > 0 ? Min(at_ + batch_tiles * tile_, size_) : size_;
    if (HasNext()) Load();
    return HasNext();
  }

  __aicore__ inline bool HasNext() const { return at_ < end_; }
  __aicore__ inline uint32_t count() const { return Min(tile_, end_ - at_); }

  // The next count() values. They lie in the input queue, or in Scratch::keys if they had to be widened.
  __aicore__ inline Tile<Wide> Take() {
    raw_ = core_.input().template DeQue<T>();
    if constexpr (std::is_same_v<T, Wide>) {
      return raw_;
    } else {
      const Tile<Wide> wide = As<Wide>(core_.scratch().keys);
      if constexpr (!kAreIntegers) {
        Widen(wide, raw_, count());
      } else if constexpr (sizeof(T) == 1) {
        WidenBytes(core_.scratch(), raw_, count());
      } else {
        WidenInt16(core_.scratch(), raw_, count());
      }
      return wide;
    }
  }

  // Frees the tile that was taken, so that the next one loads while this one is counted.
  __aicore__ inline void Release() {
    core_.input().FreeTensor(raw_);
    at_ += count();
    if (HasNext()) Load();
  }

 private:
  __aicore__ inline void Load() {
    const auto tile = core_.input().template AllocTensor<T>();
    CopyIn(tile, share_[at_], count());
    core_.input().EnQue(tile);
  }

  Core& core_;
  AscendC::GlobalTensor<T> share_;
  Tile<T> raw_;
  uint32_t size_, tile_ = 0, at_ = 0, end_ = 0;
};

}  // namespace cannery::histc
